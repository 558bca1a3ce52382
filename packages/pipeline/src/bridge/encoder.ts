// What Python's `Encoder` calls: one tokenizer and template, and the rollouts that are under way.
import type { Conversation, JsonObject, Message, MessageImage, Rollout } from "@x/chat-formats";
import { isJsonObject, type JsonValue, type Notice, notice, phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { templateOptionsOf } from "../chat/chat-mapping.js";
import { sampleToRow } from "../chat/sample.js";
import { LABEL_OPTIONS, LOG_OPTIONS, SAMPLE_OPTIONS } from "../options/chat.js";
import { valuesOf, without } from "../options/option.js";
import { dataError, problemOf } from "../pipeline-error.js";
import { RowNotes } from "../run/report.js";
import { withRun } from "../run/run.js";
import { loadChat, openChatMapping } from "../setup/chat.js";
import { openPictureFiles } from "../setup/pictures.js";
import { optionsOf, spellKeyword } from "./keywords.js";
import { describeError, describeProblem } from "./messages.js";
import { createRendererCalls, lastMessageIndices, type RendererCalls } from "./renderer.js";
import { createMessageReader, describeReply } from "./turns.js";

/** Those of `chat` that are about one row. */
export const ENCODER_OPTIONS = without(SAMPLE_OPTIONS, {
  ...LOG_OPTIONS,
  ...{ where: true, limit: true, saveTokenizer: true, pictureFamilies: true },
});

/** Each method reads only the fields that it needs. */
export interface EncoderRequest {
  readonly method: string;
  readonly row: Row;
  readonly ids: readonly number[];
  readonly promptIds?: readonly number[];
  readonly logprobs?: readonly (number | object)[];
  readonly messages: readonly Message[];
  readonly tools?: readonly JsonObject[];
  readonly skipSpecialTokens: boolean;
  readonly skipUnknownIds: boolean;
  readonly start: number;
  readonly places: readonly number[];
  /** Python numbers its rollouts, and says which it no longer holds. */
  readonly rollout: number;
  readonly released: readonly number[];
}

interface OpenRollout {
  readonly rollout: Rollout;
  /** The prompt that Python has. Only what differs from it is sent, so a step's cost does not grow. */
  sent: Int32Array;
}

export type EncoderServer = (request: EncoderRequest) => object;

export async function openEncoder(keywords: JsonValue): Promise<EncoderServer> {
  const given = { ...optionsOf(ENCODER_OPTIONS, keywords), spellOption: spellKeyword };
  const declared = { name: "encoder", options: ENCODER_OPTIONS, purpose: "other" } as const;
  const { mapping, loaded, run } = await withRun(declared, given, async (options, run) => ({
    mapping: await openChatMapping(options, run),
    loaded: (await loadChat(options, run)).loaded,
    run,
  }));
  const { encoder, tokenizer } = mapping;
  const useMessages = createMessageReader(loaded, openPictureFiles(loaded));
  const rollouts = new Map<number, OpenRollout>();
  const told = new Set<string>();
  let rendererCalls: RendererCalls | undefined;

  function renderer(): RendererCalls {
    if (rendererCalls) return rendererCalls;
    const options = { ...valuesOf(LABEL_OPTIONS, loaded), ...templateOptionsOf(loaded) };
    rendererCalls = createRendererCalls(tokenizer, encoder, options, useMessages);
    return rendererCalls;
  }

  function encodeRow(row: Row, notes: RowNotes): Row[] {
    if (!isJsonObject(row as JsonValue) && !Array.isArray(row))
      throw dataError(phrase`a row is a dict, not ${quote(row)}`);
    let samples: Row[] = [];
    try {
      samples = mapping.mapRow(row, notes).map(sampleToRow);
    } catch (error) {
      const problem = problemOf(error);
      if (!problem || !notes.dropsFor(problem)) throw error;
    }
    if (samples.length === 0)
      notes.warn(notice(notes.dropReason.code, phrase`a row gives no sample: ${notes.dropReason.phrase}`));
    return samples;
  }

  function hold(number: number, rollout: Rollout, notes: RowNotes): readonly number[] {
    rollouts.set(number, { rollout, sent: new Int32Array(0) });
    for (const found of rollout.notices) notes.warn(found);
    return rollout.stopIds;
  }

  function answer(request: EncoderRequest, notes: RowNotes): unknown {
    const read = (): Conversation => mapping.read(request.row, notes);
    switch (request.method) {
      case "greet":
        for (const found of run.notices) notes.warn(found);
        return null;
      case "release":
        for (const number of request.released) rollouts.delete(number);
        return null;
      case "encode":
        return encodeRow(request.row, notes);
      case "decode": {
        const { ids, skipSpecialTokens, skipUnknownIds } = request;
        return tokenizer.decode(ids, { skipSpecialTokens, skipUnknownIds });
      }
      case "encodePrompt": {
        const { ids, stopIds, images, notices } = encoder.encodePrompt(read());
        for (const found of notices) notes.warn(found);
        return { ids, stopIds, images: sourcesOf(images) ?? [] };
      }
      case "parseReply":
        return describeReply(encoder.parseReply(read(), request.ids));
      case "startRollout":
        return hold(request.rollout, encoder.startRollout(read()), notes);
      case "renderer.stopIds":
        return renderer().stopIds();
      case "renderer.tokens":
        return request.ids.map((id) => tokenizer.idToToken(id));
      case "renderer.render":
        return renderer().render(request.messages, request.tools, notes);
      case "renderer.parse":
        return renderer().parse(request.ids, request.tools, request.promptIds);
      case "renderer.start":
        return hold(request.rollout, renderer().start(request.messages, request.tools, notes), notes);
    }
    const open = rollouts.get(request.rollout);
    if (!open) throw new Error(`there is no rollout ${request.rollout}`);
    const result = stepRollout(open, request, notes);
    for (const found of open.rollout.notices) notes.warn(found);
    return result;
  }

  function stepRollout(open: OpenRollout, request: EncoderRequest, notes: RowNotes): unknown {
    const { rollout, sent } = open;
    switch (request.method) {
      case "promptIds": {
        const prompt = rollout.promptIds();
        const kept = sharedLength(sent, prompt);
        open.sent = prompt;
        return { kept, added: prompt.subarray(kept) };
      }
      case "promptImages":
        return sourcesOf(rollout.promptImages());
      case "addReply": {
        const logprobs = request.logprobs?.map((one) => one?.valueOf() as number);
        return describeReply(rollout.addReply(request.ids, { logprobs }));
      }
      case "addMessages":
        useMessages(request.messages, notes, rollout.addMessages);
        return null;
      case "samples":
        return rollout.samples().map(({ ids, labels, logprobs, images }) => ({
          input_ids: ids,
          labels,
          logprobs,
          images: sourcesOf(images),
        }));
      case "renderer.extend":
        return renderer().extend(rollout, request.messages, notes);
      case "renderer.messageIndices":
        return lastMessageIndices(rollout, request.start, request.places);
      default:
        throw new Error(`there is no method ${request.method}`);
    }
  }

  function isNews({ code, phrase, subject }: Notice): boolean {
    const cause = `${code}\n${phrase.gist}\n${subject}`;
    return !told.has(cause) && Boolean(told.add(cause));
  }

  return (request) => {
    const notes = new RowNotes({ file: "row", row: 0 });
    try {
      const result = answer(request, notes) ?? null;
      const news = [...notes.notices].filter(isNews);
      return news.length > 0 ? { result, notices: news.map(run.worded).map(describeProblem) } : { result };
    } catch (error) {
      const problem = problemOf(error);
      return { error: problem ? describeProblem(run.worded(problem)) : describeError(error) };
    }
  };
}

/** A prompt nearly always starts with the last one, which the bytes show far faster than a loop does. */
function sharedLength(last: Int32Array, next: Int32Array): number {
  const bytesOf = (ids: Int32Array): Buffer => Buffer.from(ids.buffer, ids.byteOffset, ids.byteLength);
  return bytesOf(last).equals(bytesOf(next.subarray(0, last.length))) ? last.length : 0;
}

function sourcesOf(images: readonly MessageImage[] | undefined): MessageImage["source"][] | undefined {
  return images?.map(({ source }) => source);
}
