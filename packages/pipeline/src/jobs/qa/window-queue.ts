// What a file holds for each window, in the order of the questions: a model's logits, or the features that it was given.
import { option, phrase, quote } from "@x/contracts";
import { type Row, readRows } from "@x/dataset-io";
import type { ExampleId, OpenQuestion } from "@x/qa-features";
import { dataError, PipelineError, problemOf, rowError } from "../../pipeline-error.js";
import { idsColumn } from "../../run/columns.js";

/** A file's rows, which the questions take in turn. */
export class WindowQueue {
  readonly #file: string;
  readonly #kind: "logits" | "features";
  readonly #rows: readonly Row[];
  /** By question, its first row. It is known only where the file has other shards' windows too. */
  #starts: ReadonlyMap<string, number> | undefined;
  #windows = 0;

  constructor(file: string, kind: "logits" | "features", rows: readonly Row[]) {
    this.#file = file;
    this.#kind = kind;
    this.#rows = rows;
  }

  /** Takes each question's number of windows in the whole input. The file may be for that, or for one shard alone. */
  findStarts(counts: Iterable<readonly [question: string, windows: number]>): void {
    const starts = new Map<string, number>();
    let total = 0;
    for (const [question, windows] of counts) {
      starts.set(question, total);
      total += windows;
    }
    if (total === this.#rows.length) this.#starts = starts;
  }

  take(question: string, windows: number): Row[] {
    if (this.#starts && !this.#starts.has(question))
      throw dataError("a question in another shard has this id too. Give each its own");
    const start = this.#starts?.get(question) ?? this.#windows;
    this.#windows += windows;
    return this.#rows.slice(start, start + windows);
  }

  checkCount(): void {
    if (this.#starts || this.#windows === this.#rows.length) return;
    throw new PipelineError(
      "invalid-logits",
      phrase`${this.#file} has ${this.#kind} for ${this.#rows.length} windows, but the questions give ${this.#windows}. Give the questions, tokenizer, ${option("maxLength")} and ${option("stride")} that the features were made with`,
      { place: { file: this.#file } },
    );
  }
}

/** Each window's `input_ids`, without padding. */
export async function readFeatures(path: string): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const { value, ...place } of readRows(path, { jsonColumns: ["input_ids", "attention_mask"] })) {
    try {
      const mask = idsColumn(value, "attention_mask");
      rows.push({ input_ids: unpadded(idsColumn(value, "input_ids"), mask), example_id: value.example_id });
    } catch (error) {
      const problem = problemOf(error);
      throw problem ? rowError(problem, place) : error;
    }
  }
  return rows;
}

function unpadded(ids: Int32Array, mask: Int32Array): Int32Array {
  let length = 0;
  for (let at = 0; at < ids.length; at++) if (mask[at] === 1) ids[length++] = ids[at];
  return ids.slice(0, length);
}

/** Logits belong to the tokens that the model saw, so the windows that are made here must be those very ones. */
export function checkWindows(features: readonly Row[], windows: OpenQuestion["windows"]): void {
  const isSame = ({ input_ids: own }: (typeof windows)[number], at: number): boolean => {
    const ids = features[at]?.input_ids as Int32Array | undefined;
    return ids !== undefined && ids.length === own.length && ids.every((id, token) => id === own[token]);
  };
  if (windows.every(isSame)) return;
  throw new PipelineError(
    "invalid-logits",
    phrase`this question's windows are not those in ${option("features")}. Give the questions, the tokenizer and the window options, such as ${option("stride")} and ${option("paddingSide")}, that the features were made with`,
  );
}

/** Rows that kept their feature's `example_id` also show an order that has changed. */
export function checkOwner(rows: readonly Row[], id: ExampleId | undefined): void {
  const stranger = rows.find((row) => String(row.example_id ?? id) !== String(id));
  if (!stranger) return;
  const message = phrase`the logits in this question's place are those of ${quote(stranger.example_id)}. Keep them in the order of the features`;
  throw new PipelineError("invalid-logits", message);
}
