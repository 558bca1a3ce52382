// The work on each row of a recipe, on any thread: `chat`, and then all that choosing among the rows will need, so that
// the row itself need not be looked at again.
import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Conversation, Message } from "@x/chat-formats";
import { countTrained, stringifyExactJson } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { CHAT, type ChatJob, type ChatOptions, setUpChat } from "../jobs/chat.js";
import type { JobDefinition, JobThread, RowContext } from "../run/job.js";
import { BOOLEAN, isText, TEXT } from "../run/option-rules.js";
import { NO_IDS, type PartRow, type PictureStamp, storeSample } from "./part-file.js";

export interface PartOptions extends ChatOptions {
  /** What the paths of pictures are relative to. */
  readonly outputFolder: string;
  readonly findsNearCopies: boolean;
}

export const RECIPE_PART: JobDefinition<PartOptions> = {
  name: "recipe-part",
  options: { ...CHAT.options, outputFolder: TEXT, findsNearCopies: BOOLEAN },
  setUp: (options, thread) => setUpPart(options, thread, thread.received("questions") ?? []),
};

const TOKEN_LISTS = ["input_ids", "prompt_ids", "chosen_ids", "rejected_ids", "completion_ids"];

export async function setUpPart(
  options: PartOptions,
  thread: JobThread,
  questions: readonly string[],
): Promise<ChatJob> {
  const { createOverlapFinder, fingerprint, minHash, shingles } = await import("@x/curate");
  let conversation: Conversation = { messages: [] };
  const chat = await setUpChat(options, thread, (read) => {
    conversation = read;
  });
  thread.handOver("questions", () => questions);
  let findOverlap: ReturnType<typeof createOverlapFinder> | undefined;

  function run(given: Row, context: RowContext): Row[] {
    const samples = chat.run(given, context);
    if (samples.length === 0) return [];
    const pictures: PictureStamp[] = [];
    // Rows with the same tokens still differ if their pictures or their verdicts do.
    const besides = samples.map(({ images = [], label = "" }) =>
      [label, ...(images as unknown[]).map((image) => identify(image, options.outputFolder, pictures))].join(),
    );
    const turns = turnsOf(conversation);
    if (questions.length > 0) findOverlap ??= createOverlapFinder(questions);
    // A long system message that all rows share would make them all near copies.
    const spoken = options.findsNearCopies && turns.filter(({ role }) => role !== "system");
    const hashes = spoken ? shingles(textOf(spoken), besides.at(-1)) : undefined;
    const row: PartRow = {
      row: context.place.row,
      kind: kindOf(samples[0]),
      samples: samples.map((sample, at) => {
        const { tokens, trained } = measure(sample);
        const lists = TOKEN_LISTS.map((name) => (sample[name] ?? NO_IDS) as Int32Array);
        return { tokens, trained, bytes: storeSample(sample), fingerprint: fingerprint(besides[at], ...lists) };
      }),
      overlap: findOverlap?.(textOf(turns)),
      shingles: hashes,
      signature: hashes && minHash(hashes),
      pictures,
    };
    return [row];
  }
  return { ...chat, addsPlace: false, run };
}

/** The kinds of sample. One table holds one kind. */
export const KINDS = ["conversation", "preference pair", "KTO example"];

function kindOf(sample: Row): number {
  return sample.chosen_ids ? 1 : sample.completion_ids ? 2 : 0;
}

/** A sample's counts, as `chat` takes them, and the longest input that a model gets from it. */
export function measure(sample: Row): { tokens: number; trained: number; length: number } {
  const lists = sample as Partial<Record<string, Int32Array>>;
  const { input_ids: ids, labels = [], prompt_ids: prompt = [] } = lists;
  if (ids) return { tokens: ids.length, trained: countTrained(labels), length: ids.length };
  const answers = [lists.chosen_ids, lists.rejected_ids, lists.completion_ids].flatMap((each) => each?.length ?? []);
  const trained = answers.reduce((sum, length) => sum + length, 0);
  return { tokens: trained + answers.length * prompt.length, trained, length: prompt.length + Math.max(...answers) };
}

function turnsOf({ messages, preference }: Conversation): readonly Message[] {
  return preference ? [...messages, ...preference.chosen, ...preference.rejected] : messages;
}

function textOf(turns: readonly Message[]): string {
  const texts = turns.flatMap(({ reasoning = "", content, toolCalls = [] }) => [
    reasoning,
    content,
    // Escapes such as \n would join two words.
    ...toolCalls.map((call) => `${call.name} ${stringifyExactJson(call.arguments).replace(/\\./g, " ")}`),
  ]);
  return texts.join("\n");
}

/** A picture is known by its bytes, whatever its name. A file is also stamped, so that a change to it is noticed. */
function identify(image: unknown, folder: string, stamps: PictureStamp[]): string {
  let content = image as string | Uint8Array;
  if (isText(image)) {
    const { size, mtimeMs } = statSync(resolve(folder, image));
    stamps.push({ path: image, size, mtimeMs });
    content = readFileSync(resolve(folder, image));
  }
  return createHash("sha256").update(content).digest("base64");
}
