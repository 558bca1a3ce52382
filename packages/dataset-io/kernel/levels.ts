// Parquet gives each value two levels that say where it stands. They follow from the lengths of the lists, where a
// negative one is null.
import { itemAt, setItem } from "./bits";
import { writeRun } from "./hybrid";

/** Definition levels: how far down from the column to an item there is something. */
const NULL_LIST = 0;
const EMPTY_LIST = 1;
const NULL_INNER_LIST = 2;
const EMPTY_INNER_LIST = 3;
const INNER_ITEM = 5;
/** Repetition levels: whether an entry starts a row, or goes on with a list. */
const NEW_ROW = 0;
const SAME_ROW = 1;
const SAME_INNER_LIST = 2;

export function writeRepetitions(lengths: usize, rows: i32, out: usize): usize {
  let starts = 0;
  for (let row = 0; row < rows; row++) {
    starts++;
    const length = itemAt(lengths, row);
    if (length < 2) continue;
    out = writeRun(SAME_ROW, length - 1, 1, writeRun(NEW_ROW, starts, 1, out));
    starts = 0;
  }
  return starts > 0 ? writeRun(NEW_ROW, starts, 1, out) : out;
}

/** `item` is the level of a value that is there. */
export function writeDefinitions(lengths: usize, rows: i32, item: i32, out: usize): usize {
  const bits = 32 - clz(item);
  let level = item;
  let count = 0;
  for (let row = 0; row < rows; row++) {
    const length = itemAt(lengths, row);
    const next = length > 0 ? item : length === 0 ? EMPTY_LIST : NULL_LIST;
    if (next !== level && count > 0) {
      out = writeRun(level, count, bits, out);
      count = 0;
    }
    level = next;
    count += max(length, 1);
  }
  return writeRun(level, count, bits, out);
}

/**
 * Lists the levels of lists inside lists, one by one, since those make few runs.
 *
 *     rows           [null, [0, 3]]   []
 *     repetitions     0      1  2     0
 *     definitions     2      5  5     1
 */
export function listNestedLevels(
  lengths: usize,
  rows: i32,
  inner: usize,
  repetitions: usize,
  definitions: usize,
): void {
  let entry = 0;
  for (let row = 0; row < rows; row++) {
    const lists = itemAt(lengths, row);
    const first = entry;
    if (lists <= 0) setItem(definitions, entry++, lists === 0 ? EMPTY_LIST : NULL_LIST);
    for (let list = 0; list < lists; list++, inner += 4) {
      const length = load<i32>(inner);
      setItem(repetitions, entry, SAME_ROW);
      setItem(definitions, entry++, length > 0 ? INNER_ITEM : length === 0 ? EMPTY_INNER_LIST : NULL_INNER_LIST);
      for (let item = 1; item < length; item++) {
        setItem(repetitions, entry, SAME_INNER_LIST);
        setItem(definitions, entry++, INNER_ITEM);
      }
    }
    setItem(repetitions, first, NEW_ROW);
  }
}
