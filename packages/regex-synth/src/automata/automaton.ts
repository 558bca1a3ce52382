import type { CharSet } from "../matching/character-sets.js";
import { holdsAt } from "../matching/holds-at.js";
import type { PatternNode } from "../matching/syntax-tree.js";
import { RegexError } from "../regex-error.js";
import { type Instruction, type Instructions, unroll } from "./instructions.js";

const MAX_THREADS_VISITED = 5_000_000;
/** Stands for the character before the start of a text, and after its end. */
const EDGE = -1;

/** A lookahead that is still being read: the rest of the text must, or must not, be accepted from `state`. */
interface Duty {
  readonly state: State;
  readonly negated: boolean;
}

interface Thread {
  readonly at: Instruction;
  readonly duties: readonly Duty[];
}

/** All that matters about the text read so far. */
export interface State {
  readonly id: number;
  /** None, if no continuation can match. */
  readonly threads: readonly Thread[];
  readonly previous: number;
  readonly moves: Map<number, State>;
  accepting: boolean | undefined;
  /** The result of `settle`, where it is the same for any next character. */
  settled: readonly Thread[] | undefined;
}

function threadKey({ at, duties }: Thread): string {
  if (duties.length === 0) return String(at.id);
  return `${at.id}:${[...new Set(duties.map(({ state, negated }) => (negated ? ~state.id : state.id)))].sort()}`;
}

/** The deterministic automaton of a pattern's full matches. States are made when they are first reached. */
export class Automaton {
  readonly start: State;
  /** The pattern treats two characters alike if each of these sets has both or neither. */
  readonly sets: readonly CharSet[];
  private readonly instructions: Instructions;
  private readonly states = new Map<string, State>();
  private visited = 0;

  constructor(tree: PatternNode) {
    this.instructions = unroll(tree);
    this.sets = this.instructions.sets;
    this.start = this.stateOf([{ at: this.instructions.first, duties: [] }], EDGE);
  }

  matches(text: string): boolean {
    let state = this.start;
    for (const character of text) {
      state = this.move(state, character.codePointAt(0) ?? 0);
      if (state.threads.length === 0) return false;
    }
    return this.accepts(state);
  }

  accepts(state: State): boolean {
    state.accepting ??= this.settle(state, EDGE).some(
      ({ at, duties }) => at.kind === "accept" && duties.every((duty) => this.accepts(duty.state) !== duty.negated),
    );
    return state.accepting;
  }

  move(state: State, character: number): State {
    let target = state.moves.get(character);
    if (!target) {
      const threads: Thread[] = [];
      const settled = this.settle(state, character);
      this.spend(settled.length);
      for (const { at, duties } of settled) {
        const next = at.kind === "accept" ? at.afterMore : at.kind === "read" && at.set.has(character) && at.next;
        const open = next && this.moveDuties(duties, character);
        if (open) threads.push({ at: next, duties: open });
      }
      target = this.stateOf(threads, character);
      state.moves.set(character, target);
    }
    return target;
  }

  /** The duties that stay open after a character, or nothing if it breaks one. */
  private moveDuties(duties: readonly Duty[], character: number): Duty[] | undefined {
    const open: Duty[] = [];
    for (const { state, negated } of duties) {
      const moved = this.move(state, character);
      const found = moved.threads.some((thread) => thread.at.kind === "accept" && thread.duties.length === 0);
      if (!found && moved.threads.length > 0) open.push({ state: moved, negated });
      else if (found === negated) return undefined;
    }
    return open;
  }

  /** Follows every instruction that reads nothing, given the character that comes next. */
  private settle(state: State, next: number): readonly Thread[] {
    if (state.settled) return state.settled;
    const { threads, previous } = state;
    const around = [previous, next].filter((character) => character !== EDGE);
    let asksNext = false;
    const settled: Thread[] = [];
    const seen = new Set<string>();
    const pending = [...threads];
    for (let thread = pending.pop(); thread; thread = pending.pop()) {
      if (seen.size === seen.add(threadKey(thread)).size) continue;
      const { at, duties } = thread;
      asksNext ||= at.kind === "place";
      if (at.kind === "fork") for (const option of at.options) pending.push({ at: option, duties });
      else if (at.kind === "ahead") {
        const duty = { state: this.stateOf([{ at: at.body, duties: [] }], previous), negated: at.negated };
        const known = duties.some((other) => other.state === duty.state && other.negated === duty.negated);
        pending.push({ at: at.next, duties: known ? duties : [...duties, duty] });
      } else if (at.kind === "behind") {
        if ((previous !== EDGE && at.set.has(previous)) !== at.negated) pending.push({ at: at.next, duties });
      } else if (at.kind !== "place") settled.push(thread);
      else if (holdsAt(at.node, around, previous === EDGE ? 0 : 1)) pending.push({ at: at.next, duties });
    }
    this.spend(seen.size);
    if (!asksNext) state.settled = settled;
    return settled;
  }

  private spend(threads: number): void {
    this.visited += threads;
    if (this.visited > MAX_THREADS_VISITED) {
      throw new RegexError("limit-exceeded", "The pattern's automaton is too large. Use smaller counted repeats.");
    }
  }

  private stateOf(threads: readonly Thread[], previous: number): State {
    const distinct = new Map(threads.map((thread) => [threadKey(thread), thread]));
    const context = previous === EDGE ? "^" : this.instructions.setsBehind.map((set) => Number(set.has(previous)));
    const key = `${context} ${[...distinct.keys()].sort().join(" ")}`;
    let state = this.states.get(key);
    if (!state) {
      state = {
        id: this.states.size,
        threads: [...distinct.values()],
        previous,
        moves: new Map(),
        accepting: undefined,
        settled: undefined,
      };
      this.states.set(key, state);
    }
    return state;
  }
}
