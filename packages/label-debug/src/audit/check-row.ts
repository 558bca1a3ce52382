// Every check that needs only one row. The auditor counts their faults, and a row's view marks them.
import type { Columns } from "../rows/columns.js";
import { readPictureNames } from "../rows/pictures.js";
import type { ReadRow } from "../rows/read-row.js";
import type { Sequence, TokenRange } from "../rows/sequence.js";
import { type AuditedModel, checkSequence, type SequenceFacts } from "./check-tokens.js";
import type { CheckName } from "./checks.js";

/** The tokens of a row that a check points at. */
export interface Spot extends TokenRange {
  readonly sequence: Sequence;
}

/** Calls `flag` for each fault, and gives what it learnt of each sequence. */
export function checkRow(
  model: AuditedModel,
  { columns, sequences, qa }: ReadRow,
  flag: (check: CheckName, spot: Spot) => void,
): SequenceFacts[] {
  const { maxLength } = model;
  const facts = sequences.map((sequence) => {
    const found = checkSequence(model, sequence, (check, start, end) => flag(check, { sequence, start, end }));
    if (found.length > maxLength) flag("too-long", { sequence, start: maxLength, end: maxLength + 1 });
    return found;
  });
  const [sequence] = sequences;
  if (qa?.fault) flag(qa.fault.check, { sequence, start: qa.fault.start, end: qa.fault.end });
  if (lacksPicture(model, columns, sequence)) flag("picture-missing", { sequence, start: 0, end: 0 });
  if (areEqualSides(sequences)) {
    flag("equal-sides", { sequence, start: sequence.promptLength ?? 0, end: sequence.ids.length });
  }
  return facts;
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
