import { describePlace, type JsonValue, PYTHON_LAYOUT, phrase, stringifyExactJson, toPhrase } from "@x/contracts";
import type { Row } from "@x/dataset-io/web";
import { type RowView, type ViewToken, viewsToHtml } from "@x/label-debug";
import type { RowOutcome, TurnComparison } from "@x/pipeline/web";
import type { Job } from "../controls.js";
import type { Note, ShownRow, Spot } from "../messages.js";
import { errorNote, type OpenRows } from "./open-task.js";
import type { RowCursor } from "./row-cursor.js";
import { excerptsOf, leadOf, MARK_NAME, markTurns } from "./show-turns.js";

/** Each token is an element, and many more at once would stall the page. */
const STRETCH_TOKENS = 5000;
const MAX_SOURCE_CHARACTERS = 4000;

/** A row's tokens, or the reason that it has none. */
export async function showRow(rows: OpenRows, cursor: RowCursor, spot: Spot, word: string): Promise<ShownRow> {
  let source: string | undefined;
  try {
    const outcome = await cursor.outcomeAt(spot.row);
    if (!outcome)
      return { notes: [{ phrase: toPhrase(spot.row ? `There is no row ${spot.row}.` : "There are no rows.") }] };
    const { row, items, notices } = outcome;
    source = row && stringifyExactJson(row as JsonValue, PYTHON_LAYOUT);
    if (source && source.length > MAX_SOURCE_CHARACTERS) source = `${source.slice(0, MAX_SOURCE_CHARACTERS)}…`;
    if (!row || items.length === 0) return { source, notes: notesOf(outcome, rows.job) };

    const comparison = rows.compareTurns?.(row);
    const lead = comparison && leadOf(comparison);
    // The lead says at more length why a row is split.
    const told = { ...outcome, notices: notices.filter(({ code }) => !lead || code !== "turns-split") };
    const drawn = drawSamples(rows, items.map(rows.toRow), spot, `${word} ${spot.row}`, lead && comparison);
    return { source, lead, notes: notesOf(told, rows.job), ...drawn };
  } catch (error) {
    return { source, notes: [errorNote(error, rows.job)] };
  }
}

function notesOf({ place, rejected, dropped, notices }: RowOutcome<object>, job: Job): Note[] {
  return [
    ...(rejected
      ? [{ phrase: phrase`Refused, at ${describePlace(place)}: ${rejected.phrase}`, isError: true, job }]
      : []),
    ...(dropped ? [{ phrase: phrase`Left out: ${dropped.phrase}`, job }] : []),
    ...notices.map(({ phrase }) => ({ phrase, job })),
  ];
}

const tokensOf = ({ parts }: RowView): ViewToken[] => parts.flatMap(({ tokens }) => tokens);

/** Draws one stretch of all the samples' tokens. A long run has hundreds of samples, so only those in it are viewed. */
function drawSamples(
  { auditor }: OpenRows,
  samples: readonly Row[],
  { check, from: asked }: Spot,
  title: string,
  comparison?: TurnComparison,
): Pick<ShownRow, "html" | "stretch" | "wholeHtml"> {
  const views: RowView[] = [];
  const viewAt = (at: number): RowView => {
    views[at] ??= auditor.view(samples[at]);
    return views[at];
  };
  const starts = [0];
  for (const [at, { input_ids: ids }] of samples.entries()) {
    starts.push(starts[at] + (samples.length > 1 ? (ids as Int32Array) : tokensOf(viewAt(at))).length);
  }
  const total = starts[samples.length];

  function findFault(): number {
    const at = Math.max(0, check ? samples.findIndex((sample) => auditor.view(sample).faults?.includes(check)) : 0);
    return (
      starts[at] +
      Math.max(
        0,
        tokensOf(viewAt(at)).findIndex(({ flagged }) => flagged),
      )
    );
  }
  const wanted = Math.min(asked ?? findFault(), total - 1);
  const from = Math.max(0, wanted - (wanted % STRETCH_TOKENS));

  const whole = comparison && tokensOf(auditor.view(comparison.whole));
  const shown = [...samples.keys()]
    .filter((at) => starts[at] < from + STRETCH_TOKENS && starts[at + 1] >= from + Math.min(1, total))
    .map((at): RowView => {
      const turns = comparison?.samples[at];
      const view = turns ? markTurns(viewAt(at), turns) : viewAt(at);
      const { parts, ...rest } = cutView(view, from - starts[at]);
      return {
        ...rest,
        title: samples.length > 1 ? `${title}, sample ${at + 1} of ${samples.length}` : title,
        parts: turns && whole ? [...parts, ...excerptsOf(whole, turns)] : parts,
      };
    });
  const fits = whole && whole.length <= STRETCH_TOKENS;
  return {
    html: viewsToHtml(shown, { markName: comparison && MARK_NAME }),
    stretch: total > STRETCH_TOKENS ? { from, size: STRETCH_TOKENS, total } : undefined,
    wholeHtml: fits ? viewsToHtml([{ parts: [{ tokens: whole }] }]) : undefined,
  };
}

/** The stretch that starts at `from`, which may lie before the view's own start. */
function cutView(view: RowView, from: number): RowView {
  const all = tokensOf(view);
  let start = from;
  const parts = view.parts.flatMap((part) => {
    const tokens = part.tokens.slice(Math.max(0, start), Math.max(0, start + STRETCH_TOKENS));
    start -= part.tokens.length;
    return tokens.length > 0 ? [{ ...part, tokens }] : [];
  });
  const isLabelled = all.some(({ label }) => label !== undefined);
  const trained = isLabelled ? all.filter(({ kind }) => kind === "trained" || kind === "tagged").length : undefined;
  return { ...view, parts, size: { tokens: all.length, trained } };
}
