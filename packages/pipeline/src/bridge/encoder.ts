// What Python's `Encoder` calls: one tokenizer and template, and the rollouts that are under way.
import { type Conversation, type Message, type ParsedReply, type Rollout, writeConversation } from "@x/chat-formats";
import { type JsonValue, type Notice, notice, phrase } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { sampleToRow } from "../chat/sample.js";
import { LOG_OPTIONS, SAMPLE_OPTIONS } from "../options/chat.js";
import { without } from "../options/option.js";
import { problemOf } from "../pipeline-error.js";
import { RowNotes } from "../run/report.js";
import { withRun } from "../run/run.js";
import { openChatMapping } from "../setup/chat.js";
import { optionsOf, spellKeyword } from "./keywords.js";
import { describeError, describeProblem } from "./messages.js";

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
  readonly logprobs: readonly (number | object)[] | null;
  readonly messages: readonly Message[];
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
  const { mapping, run } = await withRun(declared, given, async (options, run) => ({
    mapping: await openChatMapping(options, run),
    run,
  }));
  const { encoder, tokenizer } = mapping;
  const rollouts = new Map<number, OpenRollout>();
  const told = new Set<string>();

  function encodeRow(row: Row, notes: RowNotes): Row[] {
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
      case "decode":
        return tokenizer.decode(request.ids);
      case "encodePrompt": {
        const { ids, stopIds, notices } = encoder.encodePrompt(read());
        for (const found of notices) notes.warn(found);
        return { ids, stopIds };
      }
      case "parseReply":
        return describeReply(encoder.parseReply(read(), request.ids));
      case "startRollout": {
        const rollout = encoder.startRollout(read());
        rollouts.set(request.rollout, { rollout, sent: new Int32Array(0) });
        for (const found of rollout.notices) notes.warn(found);
        return rollout.stopIds;
      }
    }
    const open = rollouts.get(request.rollout);
    if (!open) throw new Error(`there is no rollout ${request.rollout}`);
    const result = stepRollout(open, request);
    for (const found of open.rollout.notices) notes.warn(found);
    return result;
  }

  function isNews({ code, phrase, subject }: Notice): boolean {
    const cause = `${code}\n${phrase.gist}\n${subject}`;
    return !told.has(cause) && Boolean(told.add(cause));
  }

  return (request) => {
    const notes = new RowNotes({ file: "row", row: 0 });
    try {
      const result = answer(request, notes) ?? null;
      return { result, notices: [...notes.notices].filter(isNews).map(run.worded).map(describeProblem) };
    } catch (error) {
      const problem = problemOf(error);
      return { error: problem ? describeProblem(run.worded(problem)) : describeError(error) };
    }
  };
}

function stepRollout(open: OpenRollout, { method, ids, logprobs, messages }: EncoderRequest): unknown {
  const { rollout, sent } = open;
  switch (method) {
    case "promptIds": {
      const prompt = rollout.promptIds();
      let kept = 0;
      while (kept < sent.length && sent[kept] === prompt[kept]) kept++;
      open.sent = prompt;
      return { kept, added: prompt.subarray(kept) };
    }
    case "addReply":
      return describeReply(rollout.addReply(ids, { logprobs: logprobs?.map((one) => one?.valueOf() as number) }));
    case "addMessages":
      return rollout.addMessages(messages);
    case "samples":
      return rollout.samples().map(({ ids, labels, logprobs }) => ({ input_ids: ids, labels, logprobs }));
    default:
      throw new Error(`there is no method ${method}`);
  }
}

function describeReply({ message, finishReason }: ParsedReply): object {
  const [written] = writeConversation({ messages: [message] }, { to: "openai" }).row.messages as readonly Row[];
  return { message: written, finishReason };
}
