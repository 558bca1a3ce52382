// The rejects: a line of JSON for each row that is left out, with its place, its reason and its text.
import type { Notice } from "@x/contracts";
import type { describeRaw, Row, RowPlace } from "@x/dataset-io";
import { type OutputOwner, openOutput } from "./outputs.js";

/** A row that was left out. */
export interface Reject {
  readonly place: RowPlace & { readonly dataset?: string };
  readonly reason: Notice;
  /** Further columns, such as the row that this one is a copy of. */
  readonly details?: Row;
  readonly raw: ReturnType<typeof describeRaw>;
}

export interface RejectsWriter {
  write(rejects: readonly Reject[]): Promise<void>;
  commit(): Promise<void>;
}

/** Without a path, nothing is written. `run.worded` names the options in a reason as the file's reader knows them. */
export async function openRejects(
  path: string | undefined,
  run: OutputOwner & { worded(reason: Notice): { readonly message: string } },
): Promise<RejectsWriter> {
  const output = await openOutput(path, { format: "jsonl" }, run);
  const toRow = ({ place, reason, details, raw }: Reject): Row => ({
    ...place,
    code: reason.code,
    reason: run.worded(reason).message,
    ...details,
    ...raw,
  });
  return {
    write: async (rejects) => (rejects.length > 0 ? output.write(rejects.map(toRow)) : undefined),
    commit: output.commit,
  };
}
