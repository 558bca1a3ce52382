// An audit reads each row as sequences, runs every check on them, and keeps a count, some row numbers and a few views
// for each check that fails. Nothing else of a row is kept, so memory stays flat.
import { countTrained, IGNORED_LABEL, phrase, quote } from "@x/contracts";
import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import { checkOption, LabelError } from "../label-error.js";
import { grouped, plural } from "../render/wording.js";
import { asColumns, type Columns } from "../rows/columns.js";
import { findPictureIds, pictureKey, readPictureNames } from "../rows/pictures.js";
import { checkQaOptions, type QaRowOptions, type QaWindow, readQaWindow } from "../rows/qa-window.js";
import { type RowSource, readSequences, readSource, type Sequence, type TokenRange } from "../rows/read-row.js";
import type { RowView, ViewToken } from "../view/row-view.js";
import { viewTokens } from "../view/view-tokens.js";
import { type AuditedModel, checkSequence } from "./check-tokens.js";
import { TurnChecker } from "./check-turns.js";
import { CHECK_NAMES, CHECKS, type CheckName, LABEL_CHECKS, STOP_CHECKS, TURN_CHECKS } from "./checks.js";
import { summarizeLengths } from "./lengths.js";
import type { AuditReport, Finding } from "./report.js";
import { MAX_REMEMBERED_ROWS, SeenRows } from "./seen-rows.js";

/** Options of `createAuditor`. */
export interface AuditOptions extends QaRowOptions {
  /** How turns are recognised. Without them, the checks of prompts, answers and stop tokens cannot run. */
  readonly turnMarkers?: TurnMarkers;
  /** Checks to switch off. */
  readonly ignore?: readonly CheckName[];
  /** The longest input that the model takes. Default: the tokenizer's. */
  readonly maxLength?: number;
  /** Added tokens that stand for pictures, beside those whose names say so, such as `<|image_pad|>`. */
  readonly pictureTokens?: readonly string[];
}

/** Where a row stands in the audited dataset. */
export interface RowPlace {
  readonly row: number;
  readonly file?: string;
}

/** Checks rows one by one, in flat memory. */
export interface Auditor {
  /**
   * Takes a file's row or an encoder's sample, and throws for one without ids. `place` names it in the report. Default:
   * its index among those added.
   */
  add(row: object, place?: RowPlace): void;
  report(): AuditReport;
}

/** The tokens of a row that a check points at. */
interface Spot extends TokenRange {
  readonly sequence: Sequence;
  readonly qa?: QaWindow;
}

/** The rows that have failed one check so far. */
interface Tally {
  count: number;
  readonly places: RowPlace[];
  readonly sources: (RowSource | null)[];
  readonly views: RowView[];
  excerpt: ViewToken[];
}

const MAX_LISTED_ROWS = 1000;
const MAX_VIEWS = 3;
/** How many tokens are shown on each side of a fault, in an excerpt and in a view. */
const EXCERPT_MARGIN = 12;
const VIEW_MARGIN = 120;

/**
 * Audits any trainer's tokenized rows: plain, padded, packed, preference pairs, KTO rows or question-answering windows.
 *
 * @example
 * const auditor = createAuditor(tokenizer, { turnMarkers });
 * for (const row of rows) auditor.add(row);
 * auditor.report().findings; // [{ check: "stop-untrained", severity: "error", rows: [3, 17], … }]
 */
export function createAuditor(tokenizer: Tokenizer, options: AuditOptions = {}): Auditor {
  const { turnMarkers, ignore = [], maxLength = tokenizer.config.maxLength ?? Number.POSITIVE_INFINITY } = options;
  checkAuditOptions(tokenizer, options);
  const model: AuditedModel = {
    tokenizer,
    pictureIds: findPictureIds(tokenizer, options.pictureTokens),
    turns: turnMarkers?.assistantHeaders.length ? new TurnChecker(tokenizer, turnMarkers) : undefined,
  };
  const tallies = new Map<CheckName, Tally>();
  for (const check of CHECK_NAMES) {
    if (!ignore.includes(check)) tallies.set(check, { count: 0, places: [], sources: [], views: [], excerpt: [] });
  }
  const seen = tallies.has("duplicates") ? new SeenRows() : undefined;
  const lengths = new Map<number, number>();
  const cleanViews: RowView[] = [];
  const totals = { rows: 0, tokens: 0, trainedTokens: 0 };
  const rowsOfKind = { qa: 0, unlabelled: 0, plainText: 0 };

  function add(given: object, place: RowPlace = { row: totals.rows }): void {
    const row = asColumns(given);
    const sequences = readSequences(tokenizer, row);
    const [first] = sequences;
    const qa = readQaWindow(tokenizer, row, first, options);
    const faults = new Map<CheckName, Spot>();
    function flag(check: CheckName, start: number, end: number, sequence: Sequence = first): void {
      if (tallies.has(check) && !faults.has(check)) faults.set(check, { sequence, qa, start, end });
    }

    let isPlainText = false;
    for (const sequence of sequences) {
      const facts = checkSequence(model, sequence, (check, start, end) => flag(check, start, end, sequence));
      totals.tokens += facts.length;
      totals.trainedTokens += facts.trained;
      lengths.set(facts.length, (lengths.get(facts.length) ?? 0) + 1);
      if (facts.length > maxLength) flag("too-long", maxLength, maxLength + 1, sequence);
      isPlainText ||= facts.isPlainText ?? false;
    }
    if (qa?.fault) flag(qa.fault.check, qa.fault.start, qa.fault.end);
    if (lacksPicture(model, row, first)) flag("picture-missing", 0, 0);
    if (seen?.add(sequences, pictureKey(row))) flag("duplicates", 0, 0);
    if (areEqualSides(sequences)) flag("equal-sides", first.promptLength ?? 0, first.ids.length);

    totals.rows++;
    if (qa?.texts || qa?.span) rowsOfKind.qa++;
    else if (isPlainText) rowsOfKind.plainText++;
    else if (!sequences.some(({ labels }) => labels)) rowsOfKind.unlabelled++;
    for (const [check, spot] of faults) record(tallies.get(check) as Tally, row, spot, place);
    if (faults.size === 0 && cleanViews.length < MAX_VIEWS) {
      const start = Math.max(0, qa?.span?.first ?? first.labels?.findIndex((label) => label !== IGNORED_LABEL) ?? 0);
      cleanViews.push(viewAround(tokenizer, row, { sequence: first, qa, start, end: start }, place));
    }
  }

  function record(tally: Tally, row: Columns, spot: Spot, place: RowPlace): void {
    if (tally.count === 0) tally.excerpt = tokensAround(tokenizer, spot, EXCERPT_MARGIN);
    if (tally.count < MAX_VIEWS) tally.views.push(viewAround(tokenizer, row, spot, place));
    if (tally.count++ >= MAX_LISTED_ROWS) return;
    tally.places.push(place);
    tally.sources.push(sourceOf(row, spot) ?? null);
  }

  function reasonToSkip(check: CheckName): string | undefined {
    if (!tallies.has(check)) return "it is switched off";
    if (totals.rows > 0 && rowsOfKind.qa === totals.rows && LABEL_CHECKS.includes(check)) return undefined;
    if (!model.turns && TURN_CHECKS.includes(check)) {
      return turnMarkers ? "the template has no assistant header" : "there is no chat template";
    }
    if (turnMarkers?.stopTokens.length === 0 && STOP_CHECKS.includes(check)) return "the template has no stop token";
    if (rowsOfKind.unlabelled > 0 && LABEL_CHECKS.includes(check)) {
      return `there are no labels in ${plural(rowsOfKind.unlabelled, "row")}`;
    }
    if (rowsOfKind.plainText > 0 && TURN_CHECKS.includes(check)) {
      return `there is plain text, trained whole, in ${plural(rowsOfKind.plainText, "row")}`;
    }
    if (check === "too-long" && maxLength === Number.POSITIVE_INFINITY) return "the model states no maximum length";
    const isMemoryFull = check === "duplicates" && totals.rows > MAX_REMEMBERED_ROWS;
    return isMemoryFull ? `only the first ${grouped(MAX_REMEMBERED_ROWS)} rows are remembered` : undefined;
  }

  function report(): AuditReport {
    const { pad, eos } = tokenizer.specialTokens;
    const findings = [...tallies]
      .filter(([check, { count }]) => count > 0 || (check === "pad-equals-eos" && pad && pad.id === eos?.id))
      .map(([check, tally]) => toFinding(check, tally, totals.rows))
      .sort((first, second) => Number(second.severity === "error") - Number(first.severity === "error"));
    const skipped = CHECK_NAMES.flatMap((check) => {
      const reason = reasonToSkip(check);
      return reason === undefined ? [] : [{ check, reason }];
    });
    return { ...totals, findings, skipped, lengths: summarizeLengths(lengths), cleanViews: [...cleanViews] };
  }

  return { add, report };
}

function checkAuditOptions({ addedTokens }: Tokenizer, options: AuditOptions): void {
  checkQaOptions(options);
  if (options.maxLength !== undefined) checkOption.count("maxLength", options.maxLength, 1, Number.POSITIVE_INFINITY);
  const stranger = options.pictureTokens?.find((token) => !addedTokens.some(({ text }) => text === token));
  if (stranger !== undefined) checkOption.fail("pictureTokens", stranger, "one of the tokenizer's added tokens");
  const unknown = options.ignore?.find((name) => !CHECK_NAMES.includes(name));
  if (unknown === undefined) return;
  const message = phrase`There is no check named ${quote(unknown)}. Choose from ${CHECK_NAMES.join(", ")}.`;
  throw new LabelError("invalid-option", message, { option: "ignore" });
}

/** Whether the row's list of pictures and its tokens disagree on there being any. */
function lacksPicture({ pictureIds }: AuditedModel, row: Columns, { ids }: Sequence): boolean {
  const pictures = pictureIds.size > 0 ? readPictureNames(row) : undefined;
  return pictures !== undefined && pictures.length > 0 !== ids.some((id) => pictureIds.has(id));
}

function areEqualSides([chosen, rejected]: readonly Sequence[]): boolean {
  return (
    rejected?.name === "rejected" &&
    chosen.ids.length === rejected.ids.length &&
    chosen.ids.every((id, at) => id === rejected.ids[at])
  );
}

function sourceOf(row: Columns, { sequence, start }: Spot): RowSource | undefined {
  return readSource(row, sequence.boundaries.filter((boundary) => boundary <= start).length);
}

function tokensAround(tokenizer: Tokenizer, { sequence, qa, start, end }: Spot, margin: number): ViewToken[] {
  const from = Math.max(0, start - margin);
  const to = Math.min(sequence.ids.length, Math.min(end, start + 2 * margin) + margin);
  const tokens = viewTokens(tokenizer, sequence, { start: from, end: to }, qa);
  return tokens.map((token, at) => (from + at >= start && from + at < end ? { ...token, flagged: true } : token));
}

function viewAround(tokenizer: Tokenizer, row: Columns, spot: Spot, place: RowPlace): RowView {
  const { ids, labels, name } = spot.sequence;
  const tokens = tokensAround(tokenizer, spot, VIEW_MARGIN);
  const first = Math.max(0, spot.start - VIEW_MARGIN);
  const stretch = `tokens ${grouped(first)} to ${grouped(first + tokens.length - 1)} of ${grouped(ids.length)}`;
  const partName = [name, tokens.length < ids.length && stretch].filter(Boolean).join(", ");
  const source = sourceOf(row, spot);
  return {
    title: `${place.file === undefined ? "" : `${place.file} `}row ${place.row}`,
    parts: [{ ...(partName && { name: partName }), tokens }],
    size: { tokens: ids.length, ...(labels && { trained: countTrained(labels) }) },
    ...(source && { source }),
  };
}

function toFinding(check: CheckName, { count, places, sources, views, excerpt }: Tally, rows: number): Finding {
  const { severity, errorFrom = Number.POSITIVE_INFINITY, ...advice } = CHECKS[check];
  return {
    check,
    severity: count >= errorFrom && 2 * count > rows ? "error" : severity,
    count,
    rows: places.map(({ row }) => row),
    ...(places.some(({ file }) => file !== undefined) && { files: places.map(({ file = "" }) => file) }),
    ...(sources.some(Boolean) && { sources: [...sources] }),
    ...advice,
    excerpt,
    views: [...views],
  };
}
