// Precision and recall on copies and leaks that are planted among real rows, beside datatrove's filters if `--peers`
// names a Python that has it. Every real row that is taken counts as an error, though a few are true copies.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { createOverlapFinder, findNearCopies, shingles } from "@x/curate";
import { readKinds } from "./curation/kinds.js";
import { type Planted, plantCopies, plantLeaks } from "./curation/plant.js";
import { printTable, readFlags } from "./harness.js";

const { peers } = readFlags();

function findOurs({ rows, questions }: Planted): number[] {
  const all = rows.map((row) => shingles(row));
  if (questions.length === 0) {
    return Array.from(findNearCopies(all.length, { shinglesOf: (row) => all[row] }), ({ row }) => row);
  }
  const findOverlap = createOverlapFinder(questions);
  return [...all.keys()].filter((row) => findOverlap(all[row]) !== undefined);
}

function askDatatrove(python: string, { rows, questions }: Planted, language: string): number[] {
  const texts = rows.map((turns) => turns.map(({ content }) => content).join("\n"));
  const script = fileURLToPath(new URL("curation/with_datatrove.py", import.meta.url));
  const input = JSON.stringify([texts, questions, language]);
  return JSON.parse(execFileSync(python, ["-X", "utf8", script], { input, encoding: "utf8" }));
}

interface Outcome {
  readonly name: string;
  readonly real: number;
  readonly planted: number;
  /** For us and then datatrove, whether each row that is taken was planted. */
  readonly taken: readonly (readonly boolean[])[];
}

function describe({ name, real, planted, taken }: Outcome): Record<string, string> {
  const percent = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(1)}%`;
  const figures = taken.flatMap((rows, side) => {
    const right = rows.filter(Boolean).length;
    return [
      [["Precision", "datatrove's precision"][side], percent(right, rows.length)],
      [["Recall", "datatrove's recall"][side], percent(right, planted)],
    ];
  });
  const counts = { Real: real.toLocaleString("en"), Planted: planted.toLocaleString("en") };
  return { Rows: name, ...counts, ...Object.fromEntries(figures) };
}

const kinds = readKinds("held out");
for (const plant of [plantCopies, plantLeaks]) {
  const outcomes = kinds.map(({ name, language, rows }): Outcome => {
    const mixed = plant(rows);
    const found = [findOurs(mixed), ...(peers ? [askDatatrove(peers, mixed, language)] : [])];
    const taken = found.map((each) => each.map((row) => row >= mixed.realCount));
    return { name, real: mixed.realCount, planted: mixed.rows.length - mixed.realCount, taken };
  });
  const all = outcomes.reduce((sum, { real, planted, taken }) => ({
    name: "**All**",
    real: sum.real + real,
    planted: sum.planted + planted,
    taken: sum.taken.map((rows, side) => [...rows, ...taken[side]]),
  }));
  printTable([...outcomes, all].map(describe));
}
