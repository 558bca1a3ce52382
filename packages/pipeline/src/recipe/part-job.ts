// The work on each row of a recipe, on any thread: `chat`, and then all that choosing among the rows will need, so that
// the row itself need not be looked at again.
import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Conversation, Message } from "@x/chat-formats";
import { stringifyExactJson } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { ChatMapping } from "../chat/chat-mapping.js";
import { measure, type Sample } from "../chat/sample.js";
import type { ChatOptions } from "../options/chat.js";
import { isText } from "../options/kinds.js";
import type { Inputs } from "../options/rows.js";
import type { JobThread, Mapping, RowContext, SharedMapping } from "../run/mapping.js";
import { openChatMapping } from "../setup/chat.js";
import { NO_IDS, type PartRow, type PictureStamp, storeSample } from "./part-file.js";

export interface PartOptions extends ChatOptions {
  readonly inputs: Inputs;
  /** What the paths of pictures are relative to. */
  readonly outputFolder: string;
  readonly findsNearCopies: boolean;
}

export const RECIPE_PART: SharedMapping<PartOptions> = {
  name: "recipe-part",
  map: (options, thread) => setUpPart(options, thread, thread.received("questions") ?? []),
};

/** The mapping of `chat`, whose items are what a part keeps of a row. */
export interface PartMapping extends Mapping<PartRow> {
  readonly chat: ChatMapping;
}

export async function setUpPart(
  options: PartOptions,
  thread: JobThread,
  questions: readonly string[],
): Promise<PartMapping> {
  const { createOverlapFinder, fingerprint, minHash, shingles } = await import("@x/curate");
  const chat = await openChatMapping(options, thread);
  thread.handOver("questions", () => questions);
  let findOverlap: ReturnType<typeof createOverlapFinder> | undefined;

  function mapRow(given: Row, context: RowContext): PartRow[] {
    const conversation = chat.read(given, context);
    const samples = chat.samplesOf(conversation, context);
    if (samples.length === 0) return [];
    const pictures: PictureStamp[] = [];
    // Rows with the same tokens still differ if their pictures or their verdicts do.
    const besides = samples.map((sample) => {
      const images = (sample.images ?? []).map((image) => identify(image, options.outputFolder, pictures));
      return [sample.kind === "kto" ? sample.label : "", ...images].join();
    });
    const turns = turnsOf(conversation);
    if (questions.length > 0) findOverlap ??= createOverlapFinder(questions);
    // A long system message that all rows share would make them all near copies.
    const spoken = options.findsNearCopies && turns.filter(({ role }) => role !== "system");
    const hashes = spoken ? shingles(textOf(spoken), besides.at(-1)) : undefined;
    const row: PartRow = {
      row: context.place.row,
      kind: SAMPLE_KINDS.indexOf(samples[0].kind),
      samples: samples.map((sample, at) => {
        const { tokens, trained } = measure(sample);
        return {
          tokens,
          trained,
          bytes: storeSample(sample),
          fingerprint: fingerprint(besides[at], ...idListsOf(sample)),
        };
      }),
      overlap: findOverlap?.(textOf(turns)),
      shingles: hashes,
      signature: hashes && minHash(hashes),
      pictures,
    };
    return [row];
  }
  return { chat, input: chat.input, mapRow };
}

/** The kinds of sample, and what messages call them. A part stores the index. */
export const SAMPLE_KINDS: readonly Sample["kind"][] = ["sft", "preference", "kto"];
export const KINDS = ["conversation", "preference pair", "KTO example"];

/** Each list has a position of its own, so that samples of two kinds never look alike. */
function idListsOf(sample: Sample): Int32Array[] {
  if (sample.kind === "sft") return [sample.ids, NO_IDS, NO_IDS, NO_IDS, NO_IDS];
  if (sample.kind === "kto") return [NO_IDS, sample.promptIds, NO_IDS, NO_IDS, sample.completionIds];
  return [NO_IDS, sample.promptIds, sample.chosenIds, sample.rejectedIds, NO_IDS];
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
function identify(image: string | Uint8Array, folder: string, stamps: PictureStamp[]): string {
  let content = image;
  if (isText(image)) {
    const { size, mtimeMs } = statSync(resolve(folder, image));
    stamps.push({ path: image, size, mtimeMs });
    content = readFileSync(resolve(folder, image));
  }
  return createHash("sha256").update(content).digest("base64");
}
