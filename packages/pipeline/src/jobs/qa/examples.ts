// What the QA jobs share: how examples are read, and how they are cut into windows.
import { describePlace, isProblem, notice, option, type Phrase, phrase, quote } from "@x/contracts";
import { createRowParser, describeRaw, type RawBatch, type RawRow, type Row } from "@x/dataset-io";
import type { ExampleId, QaExample } from "@x/qa-features";
import { optionError } from "../../pipeline-error.js";
import type { JobInput, RowContext } from "../../run/job.js";
import { BOOLEAN, choice, count, type OptionRules, TEXTS_BY_NAME } from "../../run/option-rules.js";

/** How a question and its context are cut into windows. */
export interface WindowOptions {
  /** The most tokens in a window, capped at the model's. Default: 512. */
  readonly maxLength?: number;
  /** The tokens of context that each window shares with the one before. Default: 128. */
  readonly stride?: number;
  /** Keep only this many tokens of a question. */
  readonly maxQuestionLength?: number;
  /** Encode `[SEP]` and the like in a question or a context as ordinary text. */
  readonly specialTokensAsText?: boolean;
  /** Windows are padded to `maxLength`. Default: true. */
  readonly pad?: boolean;
  /** Where padding goes. On the left, the context also comes before the question. Default: the tokenizer's. */
  readonly paddingSide?: "left" | "right";
  /** What must hold the answer for a sketch label of 0. Default: `"example"`. */
  readonly sketchLabels?: "example" | "window";
}

export const WINDOW_OPTIONS: OptionRules<WindowOptions> = {
  maxLength: count(1),
  stride: count(0),
  maxQuestionLength: count(1),
  specialTokensAsText: BOOLEAN,
  pad: BOOLEAN,
  paddingSide: choice("left", "right"),
  sketchLabels: choice("example", "window"),
};

/** How a job reads questions. */
export interface ExampleOptions {
  /** Read a column under another name, such as `{ passage: "context" }`. */
  readonly column?: Readonly<Record<string, string>>;
}

export const EXAMPLE_OPTIONS: OptionRules<ExampleOptions> = { column: TEXTS_BY_NAME };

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

export async function openExampleReader({ column = {} }: ExampleOptions): Promise<ExampleReader> {
  const { readExample, splitSquad } = await import("@x/qa-features");
  const renames = checkRenames(column);
  const input = { columns: [...MAIN_COLUMNS, ...Object.keys(column)], expand: splitSquad };
  const parseRow = createRowParser(input);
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
