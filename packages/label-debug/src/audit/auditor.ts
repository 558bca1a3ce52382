// An audit reads each row as sequences, runs every check on them, and keeps a count, some row numbers and a few views
// for each check that fails. Nothing else of a row is kept, so memory stays flat.
import { countTrained, IGNORED_LABEL, type OptionNames, phrase, quote, spell } from "@x/contracts";
import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import { checkOption, LabelError } from "../label-error.js";
import { grouped, plural } from "../render/wording.js";
import { asColumns } from "../rows/columns.js";
import { findPictureIds, pictureKey } from "../rows/pictures.js";
import { checkQaOptions, type QaRowOptions } from "../rows/qa-window.js";
import { type ReadRow, type RowSource, readRow, readSource } from "../rows/read-row.js";
import type { RowView, ViewToken } from "../view/row-view.js";
import { viewReadRow } from "../view/view-row.js";
import { viewTokens } from "../view/view-tokens.js";
import { checkRow, type Spot } from "./check-row.js";
import type { AuditedModel, SequenceFacts } from "./check-tokens.js";
import { TurnChecker } from "./check-turns.js";
import { CHECK_NAMES, CHECKS, type CheckName, LABEL_CHECKS, STOP_CHECKS, TURN_CHECKS } from "./checks.js";
import { summarizeLengths } from "./lengths.js";
import type { AuditReport, Finding, RowPlace } from "./report.js";
import { MAX_REMEMBERED_ROWS, SeenRows } from "./seen-rows.js";
import { judge } from "./verdict.js";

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

/** What is wrong with one row. A report lists only the first rows of each finding, so this is the way to the others. */
export interface RowFaults {
  readonly checks: readonly CheckName[];
  /** The earlier row that this one is a duplicate of. */
  readonly repeats?: RowPlace;
}

/** Checks rows one by one, in flat memory. */
export interface Auditor {
  /**
   * Takes a file's row or an encoder's sample, and throws for one without ids. `place` names it in the report. Default:
   * its index among those added. Samples that follow each other with one place count as one row.
   */
  add(row: object, place?: RowPlace): RowFaults;
  report(): AuditReport;
  /** Every token of a row, as `viewRow` gives them, with its faults marked. The row is not added. */
  view(row: object): RowView;
}

/** The rows that have failed one check so far. */
interface Tally {
  count: number;
  readonly places: RowPlace[];
  readonly sources: (RowSource | null)[];
  readonly details: string[];
  readonly views: RowView[];
  excerpt: ViewToken[];
}

const OPTION_NAMES: OptionNames<AuditOptions> = {
  turnMarkers: true,
  ignore: true,
  maxLength: true,
  pictureTokens: true,
  paddingSide: true,
};

const MAX_LISTED_ROWS = 1000;
const MAX_VIEWS = 3;
/** How many tokens are shown on each side of a fault, in an excerpt and in a view. */
const EXCERPT_MARGIN = 12;
const VIEW_MARGIN = 120;

/**
 * Audits any trainer's tokenized rows: plain, padded, packed, preference pairs, KTO rows, tagged words or
 * question-answering windows.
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
    maxLength,
    turns: turnMarkers?.assistantHeaders.length ? new TurnChecker(tokenizer, turnMarkers) : undefined,
  };
  const tallies = new Map<CheckName, Tally>();
  for (const check of CHECK_NAMES) {
    if (!ignore.includes(check))
      tallies.set(check, { count: 0, places: [], sources: [], details: [], views: [], excerpt: [] });
  }
  const seen = tallies.has("duplicates") ? new SeenRows() : undefined;
  const lengths = new Map<number, number>();
  const cleanViews: RowView[] = [];
  const totals = { rows: 0, tokens: 0, trainedTokens: 0 };
  /** How many rows fail each set of checks. Which of those are errors is known only at the end. */
  const failedSets = new Map<string, { checks: CheckName[]; count: number }>();
  const rowsOfKind = { qa: 0, tagged: 0, unlabelled: 0, plainText: 0 };

  let last: { readonly place: RowPlace; readonly failed: Set<CheckName> } | undefined;

  function add(given: object, givenPlace?: RowPlace): RowFaults {
    const place = givenPlace ?? { row: totals.rows };
    const row = readRow(tokenizer, asColumns(given), options);
    const { sequences, qa } = row;
    const [first] = sequences;
    const faults = new Map<CheckName, Spot>();
    const facts = checkRow(model, row, (check, spot) => {
      if (tallies.has(check) && !faults.has(check)) faults.set(check, spot);
    });
    const repeated = seen?.add(sequences, place, pictureKey(row.columns));
    if (repeated) faults.set("duplicates", { sequence: first, start: 0, end: 0 });

    if (!last || !givenPlace || last.place.row !== place.row || last.place.file !== place.file) {
      last = { place, failed: new Set() };
      totals.rows++;
      countKind(row, facts);
    }
    for (const { length, trained } of facts) {
      totals.tokens += length;
      totals.trainedTokens += trained;
      lengths.set(length, (lengths.get(length) ?? 0) + 1);
    }

    countFailed(last.failed, -1);
    for (const [check, spot] of faults) {
      if (last.failed.has(check)) continue;
      last.failed.add(check);
      const { mismatch } = spot.sequence;
      let detail = check === "length-mismatch" && mismatch ? spell(mismatch) : undefined;
      if (check === "duplicates" && repeated) detail = `repeats ${nameRow(repeated, place.file)}`;
      record(tallies.get(check) as Tally, row, spot, place, detail);
    }
    countFailed(last.failed, 1);
    if (faults.size === 0 && cleanViews.length < MAX_VIEWS) {
      const start = Math.max(0, qa?.span?.first ?? first.labels?.findIndex((label) => label !== IGNORED_LABEL) ?? 0);
      cleanViews.push(viewAround(tokenizer, row, { sequence: first, start, end: start }, place));
    }
    return { checks: [...faults.keys()], repeats: repeated };
  }

  function countKind({ sequences, qa }: ReadRow, facts: readonly SequenceFacts[]): void {
    if (qa?.texts || qa?.span) rowsOfKind.qa++;
    else if (sequences[0].hasClasses) rowsOfKind.tagged++;
    else if (facts.some(({ isPlainText }) => isPlainText)) rowsOfKind.plainText++;
    else if (!sequences.some(({ labels }) => labels)) rowsOfKind.unlabelled++;
  }

  function countFailed(failed: ReadonlySet<CheckName>, change: number): void {
    if (failed.size === 0) return;
    const checks = [...failed].sort();
    failedSets.set(checks.join(), { checks, count: change + (failedSets.get(checks.join())?.count ?? 0) });
  }

  function record(tally: Tally, row: ReadRow, spot: Spot, place: RowPlace, detail?: string): void {
    if (tally.count === 0) tally.excerpt = tokensAround(tokenizer, row, spot, EXCERPT_MARGIN);
    if (tally.count < MAX_VIEWS) tally.views.push(viewAround(tokenizer, row, spot, place));
    if (tally.count++ >= MAX_LISTED_ROWS) return;
    tally.places.push(place);
    tally.sources.push(sourceOf(row, spot) ?? null);
    if (detail !== undefined) tally.details.push(detail);
  }

  function view(given: object): RowView {
    const row = readRow(tokenizer, asColumns(given), options);
    const sequences = row.sequences.map((sequence) => ({ ...sequence, flagged: new Uint8Array(sequence.ids.length) }));
    const faults = new Set<CheckName>();
    checkRow(model, { ...row, sequences }, (check, { sequence: { flagged }, start, end }) => {
      if (!tallies.has(check)) return;
      faults.add(check);
      // Each trained pad token points at all the padding, which is marked only once.
      if (!flagged?.[start] || !flagged[end - 1]) flagged?.fill(1, start, end);
    });
    return { ...viewReadRow(tokenizer, { ...row, sequences }), ...(faults.size > 0 && { faults: [...faults] }) };
  }

  function reasonToSkip(check: CheckName): string | undefined {
    if (!tallies.has(check)) return "it is switched off";
    // Rows that are no language model's have no turns, and so lose nothing by these checks.
    if (totals.rows > 0 && rowsOfKind.qa + rowsOfKind.tagged === totals.rows && LABEL_CHECKS.includes(check)) {
      return undefined;
    }
    if (!model.turns && TURN_CHECKS.includes(check)) {
      return turnMarkers ? "the template has no assistant header" : "there is no chat template";
    }
    if (turnMarkers?.stopTokens.length === 0 && STOP_CHECKS.includes(check)) return "the template has no stop token";
    if (check === "prompt-trained" && turnMarkers && !marksSpeakers(turnMarkers)) {
      return "the template does not mark who speaks";
    }
    if (rowsOfKind.unlabelled > 0 && LABEL_CHECKS.includes(check)) {
      return `there are no labels in ${plural(rowsOfKind.unlabelled, "row")}`;
    }
    if (rowsOfKind.plainText > 0 && TURN_CHECKS.includes(check)) {
      return `there is plain text, trained whole, in ${plural(rowsOfKind.plainText, "row")}`;
    }
    if (rowsOfKind.tagged > 0 && (check === "labels-shifted" || TURN_CHECKS.includes(check))) {
      return `the labels are classes in ${plural(rowsOfKind.tagged, "row")}`;
    }
    if (check === "too-long" && maxLength === Number.POSITIVE_INFINITY) return "the model states no maximum length";
    const isMemoryFull = check === "duplicates" && totals.rows > MAX_REMEMBERED_ROWS;
    return isMemoryFull ? `only the first ${grouped(MAX_REMEMBERED_ROWS)} rows are remembered` : undefined;
  }

  function report(): AuditReport {
    const { pad, eos } = tokenizer.specialTokens;
    const findings = [...tallies]
      .filter(([check, { count }]) => count > 0 || (check === "pad-equals-eos" && pad && pad.id === eos?.id))
      .map(([check, tally]) => toFinding(check, tally, totals.rows, turnMarkers))
      .sort((first, second) => Number(second.severity === "error") - Number(first.severity === "error"));
    const skipped = CHECK_NAMES.flatMap((check) => {
      const reason = reasonToSkip(check);
      return reason === undefined ? [] : [{ check, reason }];
    });
    const errors = findings.filter(({ severity }) => severity === "error").map(({ check }) => check);
    let errorRows = 0;
    for (const { checks, count } of failedSets.values()) {
      if (checks.some((check) => errors.includes(check))) errorRows += count;
    }
    const found = {
      ...totals,
      errorRows,
      findings,
      skipped,
      lengths: summarizeLengths(lengths),
      cleanViews: [...cleanViews],
    };
    return { verdict: judge(found, ignore), ...found };
  }

  return { add, report, view };
}

function checkAuditOptions({ addedTokens }: Tokenizer, options: AuditOptions): void {
  checkQaOptions(checkOption.known(options, OPTION_NAMES));
  if (options.maxLength !== undefined) checkOption.count("maxLength", options.maxLength, 1, Number.POSITIVE_INFINITY);
  const stranger = options.pictureTokens?.find((token) => !addedTokens.some(({ text }) => text === token));
  if (stranger !== undefined) checkOption.fail("pictureTokens", stranger, "one of the tokenizer's added tokens");
  const unknown = options.ignore?.find((name) => !CHECK_NAMES.includes(name));
  if (unknown === undefined) return;
  const message = phrase`There is no check named ${quote(unknown)}. Choose from ${CHECK_NAMES.join(", ")}.`;
  throw new LabelError("invalid-option", message, { option: "ignore" });
}

/** Where only a stop token parts the turns, a trained prompt looks like a second answer. */
function marksSpeakers({ assistantHeaders, promptHeaders, stopTokens }: TurnMarkers): boolean {
  return [...assistantHeaders, ...promptHeaders].some((header) => !stopTokens.includes(header.trim()));
}

/** A row's number, with its file unless that is `knownFile`. */
function nameRow({ row, file }: RowPlace, knownFile?: string): string {
  return file === undefined || file === knownFile ? `row ${row}` : `${file} row ${row}`;
}

function sourceOf({ columns }: ReadRow, { sequence, start }: Spot): RowSource | undefined {
  return readSource(columns, sequence.boundaries.filter((boundary) => boundary <= start).length);
}

function tokensAround(
  tokenizer: Tokenizer,
  { qa }: ReadRow,
  { sequence, start, end }: Spot,
  margin: number,
): ViewToken[] {
  const from = Math.max(0, start - margin);
  const to = Math.min(sequence.ids.length, Math.min(end, start + 2 * margin) + margin);
  const tokens = viewTokens(tokenizer, sequence, { start: from, end: to }, qa);
  return tokens.map((token, at) => (from + at >= start && from + at < end ? { ...token, flagged: true } : token));
}

function viewAround(tokenizer: Tokenizer, row: ReadRow, spot: Spot, place: RowPlace): RowView {
  const { ids, labels, name } = spot.sequence;
  const tokens = tokensAround(tokenizer, row, spot, VIEW_MARGIN);
  const first = Math.max(0, spot.start - VIEW_MARGIN);
  const stretch = `tokens ${grouped(first)} to ${grouped(first + tokens.length - 1)} of ${grouped(ids.length)}`;
  const partName = [name, tokens.length < ids.length && stretch].filter(Boolean).join(", ");
  const source = sourceOf(row, spot);
  return {
    title: nameRow(place),
    parts: [{ ...(partName && { name: partName }), tokens }],
    size: { tokens: ids.length, ...(labels && { trained: countTrained(labels) }) },
    ...(source && { source }),
  };
}

function toFinding(check: CheckName, tally: Tally, rows: number, markers?: TurnMarkers): Finding {
  const { count, places, sources, details, views, excerpt } = tally;
  const served: Partial<Record<CheckName, readonly string[]>> = {
    "prompt-not-served": markers?.promptEndings,
    "stop-not-served": markers?.lastStopTokens ?? markers?.stopTokens,
  };
  const { severity, errorFrom = Number.POSITIVE_INFINITY, ...advice } = CHECKS[check];
  return {
    check,
    severity: count >= errorFrom && 2 * count > rows ? "error" : severity,
    count,
    rows: places.map(({ row }) => row),
    ...(places.some(({ file }) => file !== undefined) && { files: places.map(({ file = "" }) => file) }),
    ...(sources.some(Boolean) && { sources: [...sources] }),
    ...(details.length > 0 && { details: [...details] }),
    ...advice,
    ...(served[check] && { expected: served[check] }),
    excerpt,
    views: [...views],
  };
}
