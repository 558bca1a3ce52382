// `ignore` takes a list such as `id,source`, and a column's own name may hold a comma too. To take such a name for a list
// would leave out columns that nobody named, so the row has the last word.
import type { ReadConversationOptions } from "@x/chat-formats";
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

/** The options for each row. Rows that ignore the same names share one object, since `prompt` is compiled once for each. */
export function readingByRow(reading: ReadConversationOptions): (row?: Row) => ReadConversationOptions {
  const { ignore } = reading;
  if (!ignore?.some(isList)) return () => reading;
  const known = new Map<string, ReadConversationOptions>();
  return (row) => {
    const names = spellOutLists(ignore, row);
    const key = JSON.stringify(names);
    const own = known.get(key) ?? { ...reading, ignore: names };
    known.set(key, own);
    return own;
  };
}

/** Names match in any letter case, and however their words are joined. */
function bare(name: string): string {
  return name.replace(/[\s_-]/g, "").toLowerCase();
}
