import { phrase } from "@x/contracts";
import { RegexError } from "../regex-error.js";
import type { BackreferenceNode, Program } from "./compile-program.js";
import { holdsAt } from "./holds-at.js";
import { isSameLetter } from "./letter-case.js";

/** A count and not a time, so that every machine gives the same answer. */
const MAX_STEPS = 10_000_000;
const FAILED = -1;

/**
 * Whether the program matches all of the text. Throws `limit-exceeded` when its steps run out.
 *
 * It backtracks as Python does, but never tries one choice twice at one position. That takes linear time for a regular
 * pattern, even `(a+)+b`; backreferences, lookarounds and atomic groups can cost more.
 */
export function fullMatch(program: Program, text: string): boolean {
  if (text.length > MAX_STEPS) throw outOfSteps();
  const codePoints = Array.from(text, (character) => character.codePointAt(0) ?? 0);
  return new Matcher(program, codePoints).run(program.start, 0) !== FAILED;
}

function outOfSteps(): RegexError {
  return new RegexError(
    "limit-exceeded",
    phrase`Matching takes more than ${MAX_STEPS} steps. Use a simpler pattern or a shorter text.`,
  );
}

class Matcher {
  private readonly program: Program;
  private readonly text: readonly number[];
  /** Positions: register r at key r, and group g's start and end at -2g and -2g + 1. */
  private readonly memory = new Map<number, number>();
  /** Pairs of a key and its earlier value, by which backtracking restores the memory. */
  private readonly trail: number[] = [];
  private steps = 0;

  constructor(program: Program, text: readonly number[]) {
    this.program = program;
    this.text = text;
  }

  /** Where the first match from `from` ends. */
  run(entry: number, from: number): number {
    const { instructions, readsCaptures } = this.program;
    const { text, trail } = this;
    const tried = new Set<number>();
    // Triples of an instruction, a position and the trail's length.
    const choices = [entry, from, trail.length];
    const trailAtEntry = trail.length;
    while (choices.length > 0) {
      this.undoTo(choices.pop() ?? 0);
      let at = choices.pop() ?? 0;
      let index = choices.pop() ?? 0;
      while (at !== FAILED) {
        if (++this.steps > MAX_STEPS) throw outOfSteps();
        const instruction = instructions[index];
        if (instruction.op === "accept") {
          if (!instruction.onlyAtEnd || at === text.length) return at;
          break;
        }
        const state = index * (text.length + 1) + at;
        index = instruction.next;
        switch (instruction.op) {
          case "read": {
            const codePoint = text[instruction.backward ? --at : at++];
            if (codePoint === undefined || !instruction.set.has(codePoint)) at = FAILED;
            break;
          }
          case "split":
            if (tried.has(state)) at = FAILED;
            else choices.push(instruction.otherwise, at, trail.length);
            if (!readsCaptures) tried.add(state);
            break;
          case "save":
            this.write(instruction.register, at);
            break;
          case "ifMoved":
            if (this.read(instruction.register) === at) index = instruction.otherwise;
            break;
          case "ifCaptured":
            if (this.read(-2 * instruction.group) === FAILED) index = instruction.otherwise;
            break;
          case "capture":
            this.capture(instruction.group, this.read(instruction.register), at);
            break;
          case "atomic":
            at = this.run(instruction.body, at);
            break;
          case "look":
            if ((this.run(instruction.body, at) === FAILED) !== instruction.negated) at = FAILED;
            break;
          case "assert":
            if (!holdsAt(instruction.node, text, at)) at = FAILED;
            break;
          case "reread":
            at = this.reread(instruction.node, at, instruction.backward);
            break;
        }
      }
    }
    this.undoTo(trailAtEntry);
    return FAILED;
  }

  private capture(group: number, oneEnd: number, otherEnd: number): void {
    this.write(-2 * group, Math.min(oneEnd, otherEnd));
    this.write(-2 * group + 1, Math.max(oneEnd, otherEnd));
  }

  /** Reads a group's text again, and returns the position past it. */
  private reread({ group, caseRule }: BackreferenceNode, at: number, backward: boolean): number {
    const start = this.read(-2 * group);
    const length = this.read(-2 * group + 1) - start;
    const from = backward ? at - length : at;
    if (start === FAILED || from < 0 || from + length > this.text.length) return FAILED;
    for (let offset = 0; offset < length; offset++, this.steps++) {
      if (!isSameLetter(this.text[start + offset], this.text[from + offset], caseRule)) return FAILED;
    }
    return backward ? from : from + length;
  }

  private read(key: number): number {
    return this.memory.get(key) ?? FAILED;
  }

  private write(key: number, position: number): void {
    this.trail.push(key, this.read(key));
    this.memory.set(key, position);
  }

  private undoTo(length: number): void {
    const { trail } = this;
    for (let at = trail.length - 2; at >= length; at -= 2) this.memory.set(trail[at], trail[at + 1]);
    trail.length = length;
  }
}
