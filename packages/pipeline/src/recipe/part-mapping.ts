// The work on each row of a recipe, on any thread: `chat`, and then all that choosing among the rows will need, so that
// the row itself need not be looked at again.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { Conversation, Message } from "@x/chat-formats";
import { isWholeFloat, type JsonValue, option, phrase, quote, stringifyExactJson } from "@x/contracts";
import type { Turn } from "@x/curate";
import type { Row } from "@x/dataset-io";
import type { ChatMapping } from "../chat/chat-mapping.js";
import { measure, type Sample } from "../chat/sample.js";
import type { ChatOptions } from "../options/chat.js";
import { isText } from "../options/kinds.js";
import type { Inputs } from "../options/rows.js";
import { dataError } from "../pipeline-error.js";
import type { JobThread, Mapping, RowContext, SharedMapping } from "../run/mapping.js";
import { openChatMapping } from "../setup/chat.js";
import type { PartPiece, PictureStamp } from "./part-file.js";
import { type PartRow, PieceBuilder } from "./part-piece.js";
import { NO_IDS } from "./stored-samples.js";

export interface PartOptions extends ChatOptions {
  readonly inputs: Inputs;
  /** What the paths of pictures are relative to. */
  readonly outputFolder: string;
  /** Near copies are looked for, to leave them out or to keep them on one side of the split. */
  readonly comparesRows: boolean;
  readonly group?: string;
  readonly best?: string;
}

export const RECIPE_PART: SharedMapping<PartOptions> = {
  name: "recipe-part",
  map: (options, thread) => setUpPart(options, thread, thread.received("questions") ?? []),
};

/** What the mapping says of each batch. */
export interface PartSummary extends PartPiece {
  readonly pictures: readonly PictureStamp[];
}

/** The mapping of `chat`, whose items are what a part keeps of a row. They reach the sink in the batch's summary. */
export interface PartMapping extends Mapping<PartRow> {
  readonly chat: ChatMapping;
}

export async function setUpPart(
  options: PartOptions,
  thread: JobThread,
  questions: readonly string[],
): Promise<PartMapping> {
  const { createOverlapFinder, fingerprint, minHash, promptKeys, shingles } = await import("@x/curate");
  const usedColumns = [options.group ?? [], options.best ?? []].flat();
  const chat = await openChatMapping({ ...options, usedColumns }, thread);
  thread.handOver("questions", () => questions);
  const piece = new PieceBuilder();
  let findOverlap: ReturnType<typeof createOverlapFinder> | undefined;

  /** The hash of each picture's file that the batch in hand has read, by its full path. */
  const hashes = new Map<string, string>();

  /** A picture is known by its bytes, whatever its name. */
  function identify(picture: string | Uint8Array): string {
    if (!isText(picture)) return hashPicture(picture);
    const path = resolve(options.outputFolder, picture);
    return hashes.get(path) ?? (hashes.set(path, hashPicture(path)).get(path) as string);
  }

  function summarize(): PartSummary {
    const pictures = Array.from(hashes, ([path, hash]) => ({ path: relative(options.outputFolder, path), hash }));
    hashes.clear();
    return { ...piece.take(), pictures };
  }

  function mapRow(given: Row, context: RowContext): PartRow[] {
    const conversation = chat.read(given, context);
    const turns = turnsOf(conversation);
    // A row may be left out for its picture's size, so even then the part depends on that picture.
    for (const { images } of turns) if (images) for (const { source } of images) if (isText(source)) identify(source);
    const samples = chat.samplesOf(conversation, context);
    if (samples.length === 0) return [];
    // Rows with the same tokens still differ if their pictures, their verdicts or their masked turns do.
    const pictures = samples.map(({ images }) => images?.map(identify).join() ?? "");
    const masked = listMasked(turns);
    const besides = samples.map((sample, at) => `${sample.kind === "kto" ? sample.label : masked}${pictures[at]}`);
    if (questions.length > 0) findOverlap ??= createOverlapFinder(questions);
    const runs = options.comparesRows ? shingles(turns.map(spell), besides.at(-1)) : undefined;
    // But a prompt is the same whatever is made of its answer.
    const asked = runs && besides.at(-1) !== pictures.at(-1) ? shingles(turns.map(spell), pictures.at(-1)) : runs;
    const row: PartRow = {
      row: context.place.row,
      kind: SAMPLE_KINDS.indexOf(samples[0].kind),
      samples: samples.map((sample, at) => {
        const { tokens, trained } = measure(sample);
        return {
          tokens,
          trained,
          sample,
          fingerprint: fingerprint(besides[at], ...idListsOf(sample)),
        };
      }),
      overlap: findOverlap?.(runs ?? turns.map(spell)),
      shingles: runs,
      signature: runs && minHash(runs),
      promptKeys: asked && promptKeys(asked),
      group: options.group === undefined ? undefined : groupKeyOf(given, options.group, fingerprint),
      score: options.best === undefined ? undefined : scoreOf(given, options.best),
      record: typeof given.log_record === "number" ? given.log_record : undefined,
    };
    piece.add(row);
    return [row];
  }
  return { chat, input: chat.input, mapRow, output: { summarize } };
}

/** The kinds of sample, and what messages call them. A part stores the index. */
export const SAMPLE_KINDS: readonly Sample["kind"][] = ["sft", "preference", "kto"];
export const KINDS = ["conversation", "preference pair", "KTO example"];

/** Which of the assistant's turns are masked, such as `0,2`. */
function listMasked(turns: readonly Message[]): string {
  if (turns.every(({ weight }) => weight !== 0)) return "";
  const answers = turns.filter(({ role }) => role === "assistant");
  return answers.flatMap(({ weight }, at) => (weight === 0 ? at : [])).join();
}

/** Each list has a position of its own, so that samples of two kinds never look alike. */
function idListsOf(sample: Sample): Int32Array[] {
  if (sample.kind === "sft") return [sample.ids, NO_IDS, NO_IDS, NO_IDS, NO_IDS];
  if (sample.kind === "kto") return [NO_IDS, sample.promptIds, NO_IDS, NO_IDS, sample.completionIds];
  return [NO_IDS, sample.promptIds, sample.chosenIds, sample.rejectedIds, NO_IDS];
}

function cellOf(row: Row, column: string): JsonValue {
  const name = Object.hasOwn(row, column)
    ? column
    : Object.keys(row).find((each) => each.toLowerCase() === column.toLowerCase());
  return name === undefined ? null : ((row[name] ?? null) as JsonValue);
}

/** True counts as 1 and false as 0, and a table may spell any of them as text. */
function scoreOf(row: Row, column: string): number | undefined {
  const value = cellOf(row, column);
  const text = typeof value === "object" && value !== null && !isWholeFloat(value) ? "?" : String(value ?? "");
  const word = text.trim().toLowerCase();
  if (word === "" || word === "nan") return undefined;
  const score = word === "true" ? 1 : word === "false" ? 0 : Number(word);
  if (!Number.isNaN(score)) return score;
  throw dataError(phrase`${option("best")} needs a number in ${quote(column)}, which is ${quote(value)}`);
}

/** A number that stands for the row's group, unless it has none. `7` in JSON and `"7"` in CSV are one group. */
function groupKeyOf(row: Row, column: string, fingerprint: (text: string) => Int32Array): number | undefined {
  const value = cellOf(row, column);
  if (value === null) return undefined;
  const text = typeof value === "object" && !isWholeFloat(value) ? stringifyExactJson(value) : String(value).trim();
  if (text === "") return undefined;
  const [low, high] = fingerprint(text);
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

function turnsOf({ messages, preference }: Conversation): readonly Message[] {
  return preference ? [...messages, ...preference.chosen, ...preference.rejected] : messages;
}

/** All that a turn says, as one text. */
function spell({ role, reasoning = "", content, toolCalls = [] }: Message): Turn {
  if (reasoning === "" && toolCalls.length === 0) return { role, content };
  const texts = [
    reasoning,
    content,
    // Escapes such as \n would join two words.
    ...toolCalls.map((call) => `${call.name} ${stringifyExactJson(call.arguments).replace(/\\./g, " ")}`),
  ];
  return { role, content: texts.join("\n") };
}

/** The hash of a picture's bytes, or of the file at a path. A file that cannot be read has none. */
export function hashPicture(picture: string | Uint8Array): string {
  try {
    return createHash("sha256")
      .update(isText(picture) ? readFileSync(picture) : picture)
      .digest("base64");
  } catch {
    return "";
  }
}
