import { type Atom, atomOf, CLASSES, charactersOf, kindOf, naturalClassOf } from "../../shapes/atom.js";
import {
  choice,
  group,
  type Item,
  optional,
  type Run,
  run,
  runsOf,
  type Shape,
  shortestLength,
} from "../../shapes/shape.js";
import type { Scorer } from "./scorer.js";

const MAX_SET_SIZE = 6;

/** What a run reads in the positives' likelier parses. */
interface Column {
  readonly characters: Set<number>;
  readonly firsts: Set<number>;
  readonly lasts: Set<number>;
  readonly lengths: Set<number>;
}

function columnsOf({ parser, corpus }: Scorer, shape: Shape): Map<string, Column> {
  const columns = new Map<string, Column>();
  for (const { key } of runsOf(shape)) {
    columns.set(key, { characters: new Set(), firsts: new Set(), lasts: new Set(), lengths: new Set() });
  }
  parser.load(shape);
  corpus.positives.forEach((_, text) => {
    parser.likelihood(text, (step, from, to, share) => {
      const column = share > 0.2 && columns.get(parser.steps[step].run?.key ?? "");
      if (!column) return;
      for (let at = from; at < to; at++) column.characters.add(corpus.characters[at]);
      column.firsts.add(corpus.characters[from]);
      column.lasts.add(corpus.characters[to - 1]);
      column.lengths.add(to - from);
    });
  });
  return columns;
}

function otherBounds(min: number, max: number, lengths: readonly number[]): (readonly [number, number])[] {
  const [low, high] = [Math.min(...lengths), Math.max(...lengths)];
  const bounds = [
    [min - 1, max],
    [min + 1, max],
    [min, max - 1],
    [min, max + 1],
    [min, Infinity],
    [1, max],
    [1, Infinity],
    [min, high],
    [low, high],
    [low, max],
    [1, high],
    [min, 4],
    [min - 1, max - 1],
    [min + 1, max + 1],
  ] as const;
  return bounds.filter(([from, to]) => from >= 1 && from <= to && from < Infinity && (from !== min || to !== max));
}

/** Proposes the shapes that are one edit away from a shape. */
export class Editor {
  private readonly sets = new Map<string, Atom[]>();

  constructor(
    private readonly scorer: Scorer,
    private readonly classes: readonly Atom[],
  ) {}

  /** The atoms that are made to hold just these characters, or these and their like. */
  private tailored(characters: ReadonlySet<number>): Atom[] {
    const members = [...characters].sort((a, b) => a - b);
    let atoms = this.sets.get(members.join());
    if (!atoms) {
      const exact = charactersOf(members);
      const natural = exact.union(...members.map((character) => naturalClassOf(character).set));
      const sets = [natural];
      if (members.length <= MAX_SET_SIZE) sets.push(exact);
      if (!natural.isDisjointWith(CLASSES.letter.set)) sets.push(natural.union(CLASSES.letter.set));
      const nonDigits = members.filter((character) => kindOf(character) !== "digit");
      if (nonDigits.length <= 2 && nonDigits.length < members.length)
        sets.push(CLASSES.digit.set.union(charactersOf(nonDigits)));
      const [min, max] = [members[0], members[members.length - 1]];
      if (max < 0x7f && kindOf(min) === kindOf(max) && kindOf(min) !== "symbol" && members.length > 2)
        sets.push(exact.union([{ min, max }]));
      atoms = members.length === 0 ? [] : sets.map(atomOf);
      this.sets.set(members.join(), atoms);
    }
    return atoms;
  }

  private *runEdits(item: Run, column: Column): Generator<Shape> {
    const { atom, min, max } = item;
    const lengths = [...column.lengths].sort((a, b) => a - b);
    for (const [from, to] of otherBounds(min, max, lengths)) yield [run(atom, from, to)];
    const seen = charactersOf(column.characters);
    const holders = this.classes.filter(({ set }) => set.isSupersetOf(seen) || set.isSubsetOf(atom.set));
    for (const other of [...holders, ...this.tailored(column.characters)]) yield [run(other, min, max)];
    if (max === 1) return;
    const shorter = min > 1 ? run(atom, min - 1, max - 1) : optional([run(atom, 1, max - 1)]);
    for (const first of this.tailored(column.firsts)) if (first.source !== atom.source) yield [run(first), shorter];
    for (const last of this.tailored(column.lasts)) if (last.source !== atom.source) yield [shorter, run(last)];
    if (atom.named === "digit" && !column.firsts.has(0x30)) yield [run(CLASSES.nonZero), shorter];
    if (lengths.length === 2) yield [run(atom, lengths[0]), optional([run(atom, lengths[1] - lengths[0])])];
    const natural = new Map([...column.characters].map(naturalClassOf).map((each) => [each.source, each]));
    const [a, b, third] = natural.values();
    if (b && !third)
      for (const first of [a, b])
        yield [
          choice([[run(first === a ? a : CLASSES.letter, min, max)], [run(first === a ? b : CLASSES.digit, min, max)]]),
        ];
  }

  private *itemEdits(item: Item, columns: ReadonlyMap<string, Column>): Generator<Shape> {
    yield [];
    if (item.kind === "run") {
      yield [optional([item])];
      const column = columns.get(item.key);
      if (column) yield* this.runEdits(item, column);
    } else if (item.kind === "choice") {
      for (const [at, option] of item.options.entries()) {
        for (const edited of this.shapeEdits(option, columns)) {
          if (edited.length > 0) yield [choice(item.options.with(at, edited))];
        }
      }
    } else {
      const { body, min, max } = item;
      yield body;
      if (body.length > 1 && shortestLength(body) > 0) {
        const counts = [
          [0, Infinity],
          [1, Infinity],
          [min + 1, max],
          [min, max + 1],
          [min, min + 1],
          [min, min + 2],
          [min, min + 3],
        ];
        for (const [from, to] of counts) if (from <= to && (from !== 1 || to !== 1)) yield [group(body, from, to)];
      }
      for (const edited of this.shapeEdits(body, columns))
        if (shortestLength(edited) > 0) yield [group(edited, min, max)];
    }
  }

  private *shapeEdits(shape: Shape, columns: ReadonlyMap<string, Column>): Generator<Shape> {
    for (const [at, item] of shape.entries()) {
      for (const edited of this.itemEdits(item, columns)) yield shape.toSpliced(at, 1, ...edited);
      const next = shape[at + 1];
      if (item.kind !== "run" || next?.kind !== "run") continue;
      yield shape.toSpliced(at, 2, optional([item, next]));
      if (item.atom.set.isDisjointWith(next.atom.set)) continue;
      for (const { atom } of [item, next])
        yield shape.toSpliced(at, 2, run(atom, item.min + next.min, item.max + next.max));
      // Where two classes overlap, the border between their runs can move.
      for (const [low, high] of [
        [1, 1],
        [1, 0],
        [0, 1],
        [-1, -1],
        [-1, 0],
        [0, -1],
      ]) {
        const pair = [run(item.atom, item.min + low, item.max + high), run(next.atom, next.min - low, next.max - high)];
        if (pair.every(({ min, max }) => min >= 1 && min <= max)) yield shape.toSpliced(at, 2, ...pair);
      }
    }
  }

  *edits(shape: Shape): Generator<Shape> {
    const columns = columnsOf(this.scorer, shape);
    const runs = runsOf(shape);
    for (const [key, column] of columns) {
      const [first, copy] = runs.filter((each) => each.key === key);
      if (copy) for (const edited of this.runEdits(first, column)) yield replaced(shape, key, edited);
    }
    yield* this.shapeEdits(shape, columns);
  }
}

/** A shape with every copy of a run replaced. */
function replaced(shape: Shape, key: string, items: Shape): Shape {
  return shape.flatMap((item) => {
    if (item.kind === "run") return item.key === key ? items : [item];
    if (item.kind === "group") return [group(replaced(item.body, key, items), item.min, item.max)];
    return [choice(item.options.map((option) => replaced(option, key, items)))];
  });
}
