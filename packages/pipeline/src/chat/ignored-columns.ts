// `ignore` takes a list such as `id,source`, and a column's own name may hold a comma too. To take such a name for a list
// would leave out columns that nobody named, so the row has the last word.
import { isRecord } from "@x/contracts";
import type { Row } from "@x/dataset-io";

/** A comma with a space after it is prose, as in `system, old`. */
function isList(name: string): boolean {
  return name.includes(",") && !name.includes(", ");
}

/** Each list stays beside its items, since a turn may have a key of that name. One that names a column of `row` has none. */
export function spellOutLists(ignore: readonly string[], row?: Row): readonly string[] {
  if (!ignore.some(isList)) return ignore;
  const columns = isRecord(row) ? Object.keys(row).map(bare) : [];
  return ignore.flatMap((name) =>
    isList(name) && !columns.includes(bare(name)) ? [name, ...name.split(",").filter(Boolean)] : [name],
  );
}

/** Names match in any letter case, and however their words are joined. */
function bare(name: string): string {
  return name.replace(/[\s_-]/g, "").toLowerCase();
}
