// What the QA jobs share: how examples are read, and how they are cut into windows.

import { describePlace, isProblem, notice, option, type Phrase, phrase, quote } from "@x/contracts";
import { createRowParser, describeRaw, type RawBatch, type RawRow, type Row } from "@x/dataset-io";
import type { ExampleId, QaExample } from "@x/qa-features";
import { choice, count, RENAMES, SWITCH } from "../../options/kinds.js";
import { type Given, optional, withDefault } from "../../options/option.js";
import { optionError } from "../../pipeline-error.js";
import type { JobInput, RowContext } from "../../run/mapping.js";

/** How a question and its context are cut into windows. `qa answer` must be given these as `qa features` was. */
export const WINDOW_OPTIONS = {
  maxLength: optional(count(1), "the most tokens in a window, capped at the model's", { otherwise: "512" }),
  stride: withDefault(count(0), 128, "the tokens of context that each window shares with the one before"),
  maxQuestionLength: optional(count(1), "keep only this many tokens of a question"),
  specialTokensAsText: optional(SWITCH, "encode [SEP] and the like in a question or a context as ordinary text"),
  pad: withDefault(SWITCH, true, "pad windows to their full length", { whenOff: "windows are not padded" }),
  paddingSide: optional(choice("left", "right"), "on the left, the context comes first", {
    otherwise: "the tokenizer's",
  }),
  sketchLabels: withDefault(
    choice("example", "window"),
    "example",
    "what must hold the answer for a sketch label of 0",
  ),
};

export const EXAMPLE_OPTIONS = {
  column: optional(RENAMES, "read a column under another name, such as passage=context"),
};

const MAIN_COLUMNS = ["id", "question", "context", "answers"];
const COLUMNS = [...MAIN_COLUMNS, "answer", "answer_start", "is_impossible"];

export interface ExampleReader {
  /** Reads flat rows and SQuAD documents alike. */
  readonly input: JobInput;
  /** The row under our column names. */
  read(row: Row, context?: RowContext): Row & QaExample;
  /** A job's `screen`, which makes a bad row of each question whose id an earlier one has. */
  refuseRepeatedIds(batch: RawBatch): RawBatch;
}

export async function openExampleReader({ column = {} }: Given<typeof EXAMPLE_OPTIONS>): Promise<ExampleReader> {
  const { readExample, splitSquad } = await import("@x/qa-features");
  const renames = checkRenames(column);
  // The ids of Natural Questions have 64 bits.
  const input = { columns: [...MAIN_COLUMNS, ...Object.keys(column)], expand: splitSquad, exact: true };
  const parseRow = createRowParser({ columns: input.columns, exact: true });
  const placeById = new Map<string, string>();

  function read(row: Row, context?: RowContext): Row & QaExample {
    if (renames.length === 0) return row as Row & QaExample;
    const renamed = Object.fromEntries(Object.entries(row).filter(([name]) => !Object.hasOwn(column, name)));
    for (const [yours, ours] of renames) {
      if (Object.hasOwn(row, yours)) {
        renamed[ours] = row[yours];
        continue;
      }
      const message = phrase`the row has no ${quote(yours)} for ${option("column", { [yours]: ours })}`;
      context?.warn(notice("missing-column", message, { subject: yours }));
    }
    return renamed as Row & QaExample;
  }

  /** Nothing for a row that cannot be read, which the job itself reports. */
  function idOf({ content }: RawRow): ExampleId | undefined {
    try {
      return readExample(read(parseRow(content))).id;
    } catch (error) {
      if (isProblem(error)) return undefined;
      throw error;
    }
  }

  function screenRow(raw: RawRow, file: string): RawRow {
    const id = idOf(raw);
    if (id === undefined) return raw;
    const earlier = placeById.get(String(id));
    if (earlier !== undefined) return asBadRow(raw, repeatedId(id, earlier));
    placeById.set(String(id), describePlace({ file, line: raw.line, row: raw.row }));
    return raw;
  }

  const refuseRepeatedIds = (batch: RawBatch): RawBatch => ({
    ...batch,
    rows: batch.rows.map((raw) => screenRow(raw, batch.file)),
  });
  return { input, read, refuseRepeatedIds };
}

/** Windows and answers are matched to their question by its id. */
export function repeatedId(id: ExampleId, earlierPlace: string): Phrase {
  return phrase`the question at ${earlierPlace} has the id ${quote(id)} too. Give each its own`;
}

function asBadRow(raw: RawRow, reason: Phrase): RawRow {
  const described = describeRaw(raw.content);
  const content = { text: "text" in described ? described.text : "", phrase: reason };
  return { ...raw, content };
}

function checkRenames(column: Readonly<Record<string, string>>): [yours: string, ours: string][] {
  const renames = Object.entries(column);
  for (const [at, [yours, ours]] of renames.entries()) {
    const given = option("column", { [yours]: ours });
    if (!COLUMNS.includes(ours)) {
      throw optionError(
        phrase`${given} leads to no column that is read. Give your name, then one of: ${COLUMNS.join(", ")}`,
      );
    }
    if (renames.slice(0, at).some(([, other]) => other === ours)) {
      throw optionError(phrase`${given} is the second column that is read as ${quote(ours)}. Give one`);
    }
  }
  return renames;
}
