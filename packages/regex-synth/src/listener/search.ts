import { keyOf, type Shape } from "../shapes/shape.js";
import { beamSearch } from "./beam.js";
import { Editor } from "./edits.js";
import { Judge, type Verdict } from "./judge.js";
import type { Lesson } from "./lesson.js";
import { seeds } from "./seeds.js";
import { BUDGET } from "./settings.js";
import { STYLES } from "./styles.js";
import { classesFor } from "./vocabulary.js";

/** Shapes this far below the best are not kept. */
const MARGIN = 16;

/** The shapes that fit a lesson, best first: those of the beams and the seeds, and what editing the best ones gives. */
export function search(lesson: Lesson): Verdict[] {
  const judge = new Judge(lesson);
  const classes = classesFor(lesson);
  const editor = new Editor(judge, classes);
  const tried = new Set<string>();
  const unedited: Verdict[] = [];
  const fitting: Verdict[] = [];
  let best = -Infinity;

  function consider(shape: Shape): void {
    if (tried.size === tried.add(keyOf(shape)).size) return;
    const verdict = judge.judge(shape, fitting.length < 30 ? -Infinity : best - MARGIN);
    if (!verdict) return;
    unedited.push(verdict);
    if (verdict.mistakes > 0) return;
    fitting.push(verdict);
    best = Math.max(best, verdict.score);
  }

  for (const style of lesson.positives.length > 0 ? STYLES : []) {
    for (const shape of beamSearch(lesson, { style, classes, width: BUDGET.beamWidth })) consider(shape);
  }
  for (const shape of seeds(lesson, classes)) consider(shape);
  while (unedited.length > 0 && tried.size < BUDGET.shapesJudged && judge.parser.work < BUDGET.parserWork) {
    const next = unedited.reduce((top, { score }, at) => (score > unedited[top].score ? at : top), 0);
    for (const shape of editor.edits(unedited.splice(next, 1)[0].shape)) consider(shape);
  }
  return fitting.sort((a, b) => b.score - a.score);
}
