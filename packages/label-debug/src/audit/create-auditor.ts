import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import { checkCount, LabelError } from "../label-error.js";
import { readSequences } from "../rows/read-sequences.js";
import type { Sequence } from "../rows/sequence.js";
import type { RowView } from "../view/row-view.js";
import { grouped, plural } from "../wording.js";
import { checkSequence } from "./check-tokens.js";
import { TurnChecker } from "./check-turns.js";
import { CHECK_NAMES, type CheckName, STOP_CHECKS, TURN_CHECKS } from "./checks.js";
import { type Fault, FindingBuilder, MAX_VIEWS, type RowPlace, viewAround } from "./findings.js";
import { summarizeLengths } from "./lengths.js";
import type { AuditReport, Finding } from "./report.js";
import { MAX_REMEMBERED_ROWS, SeenRows } from "./seen-rows.js";

/** Options of `createAuditor`. */
export interface AuditOptions {
  /** How turns are recognised. Without them, the checks of prompts and stop tokens cannot run. */
  readonly turnMarkers?: TurnMarkers;
  /** Checks to switch off. */
  readonly ignore?: readonly CheckName[];
  /** The longest input that the model takes. Default: the tokenizer's. */
  readonly maxLength?: number;
}

/** Checks rows one by one, in flat memory. */
export interface Auditor {
  /** `place` names the row in the report. Default: its index among those added. It throws for a row without ids. */
  add(row: object, place?: RowPlace): void;
  report(): AuditReport;
}

const LABEL_CHECKS: readonly CheckName[] = [
  "no-trained-tokens",
  "labels-shifted",
  "padding-trained",
  ...TURN_CHECKS,
  ...STOP_CHECKS,
];

/**
 * Audits any trainer's tokenized rows: plain, padded, packed, preference pairs or KTO.
 *
 * @example
 * const auditor = createAuditor(tokenizer, { turnMarkers });
 * for (const row of rows) auditor.add(row);
 * auditor.report().findings; // [{ check: "stop-untrained", severity: "error", rows: [3, 17], … }]
 */
export function createAuditor(tokenizer: Tokenizer, options: AuditOptions = {}): Auditor {
  const { turnMarkers, ignore = [], maxLength = tokenizer.config.maxLength ?? Number.POSITIVE_INFINITY } = options;
  checkCount("maxLength", maxLength, 1);
  const unknown = ignore.find((name) => !CHECK_NAMES.includes(name));
  if (unknown !== undefined) {
    throw new LabelError(
      "invalid-option",
      `There is no check named ${JSON.stringify(unknown)}. Choose from ${CHECK_NAMES.join(", ")}.`,
    );
  }
  const turns = turnMarkers?.assistantHeaders.length ? new TurnChecker(tokenizer, turnMarkers) : undefined;
  const builders = new Map(
    CHECK_NAMES.filter((name) => !ignore.includes(name)).map((name) => [name, new FindingBuilder(name, tokenizer)]),
  );
  const seen = builders.has("duplicates") ? new SeenRows() : undefined;
  const lengths = new Map<number, number>();
  const cleanViews: RowView[] = [];
  const totals = { rows: 0, tokens: 0, trainedTokens: 0 };
  let unlabelledRows = 0;

  function add(row: object, place: RowPlace = { row: totals.rows }): void {
    const sequences = readSequences(tokenizer, row);
    const faults = new Map<CheckName, Fault>();
    for (const sequence of sequences) {
      const flag = (check: CheckName, start: number, end: number): void => {
        if (builders.has(check) && !faults.has(check)) faults.set(check, { sequence, start, end });
      };
      const { length, trained } = checkSequence(tokenizer, turns, sequence, flag);
      totals.tokens += length;
      totals.trainedTokens += trained;
      lengths.set(length, (lengths.get(length) ?? 0) + 1);
      if (length > maxLength) flag("too-long", maxLength, maxLength + 1);
      if (sequence !== sequences[0]) continue;
      if (seen?.add(sequences)) flag("duplicates", 0, 0);
      if (areEqualSides(sequences)) flag("equal-sides", sequence.promptLength ?? 0, sequence.ids.length);
    }
    totals.rows++;
    if (!sequences.some(({ labels }) => labels)) unlabelledRows++;
    for (const [check, fault] of faults) builders.get(check)?.add(fault, place);
    if (faults.size === 0 && cleanViews.length < MAX_VIEWS)
      cleanViews.push(viewAround(tokenizer, { sequence: sequences[0], start: 0, end: 0 }, place));
  }

  function reasonToSkip(check: CheckName): string | undefined {
    if (!builders.has(check)) return "it is switched off";
    if (!turns && [...TURN_CHECKS, ...STOP_CHECKS].includes(check))
      return turnMarkers ? "the template has no assistant header" : "there is no chat template";
    if (turnMarkers?.stopTokens.length === 0 && STOP_CHECKS.includes(check)) return "the template has no stop token";
    if (unlabelledRows > 0 && LABEL_CHECKS.includes(check))
      return `there are no labels in ${plural(unlabelledRows, "row")}`;
    if (check === "too-long" && maxLength === Number.POSITIVE_INFINITY) return "the model states no maximum length";
    if (check === "duplicates" && totals.rows > MAX_REMEMBERED_ROWS)
      return `only the first ${grouped(MAX_REMEMBERED_ROWS)} rows are remembered`;
    return undefined;
  }

  function report(): AuditReport {
    const { pad, eos } = tokenizer.specialTokens;
    const findings = [...builders]
      .filter(([check, { count }]) => count > 0 || (check === "pad-equals-eos" && pad && pad.id === eos?.id))
      .map(([, builder]) => builder.finish())
      // A few rows may be plain text, but where most have no turns, the tokenizer or the template is the wrong one.
      .map(
        (finding): Finding =>
          finding.check === "no-turns" && 2 * finding.count > totals.rows ? { ...finding, severity: "error" } : finding,
      );
    const skipped = CHECK_NAMES.map((check) => ({ check, reason: reasonToSkip(check) ?? "" })).filter(
      ({ reason }) => reason,
    );
    return { ...totals, findings, skipped, lengths: summarizeLengths(lengths), cleanViews: [...cleanViews] };
  }

  return { add, report };
}

function areEqualSides([chosen, rejected]: readonly Sequence[]): boolean {
  return (
    rejected?.name === "rejected" &&
    chosen.ids.length === rejected.ids.length &&
    chosen.ids.every((id, at) => id === rejected.ids[at])
  );
}
