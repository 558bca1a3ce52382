// A conversation that a model is sampling. The sampled ids are never tokenized again: the next prompt is the last one, the
// reply, and the template's bridge to the next. Where there is no bridge, `encodePrompt` starts a new sample.
import { type Notice, option, optionChecks, phrase, quote } from "@x/contracts";
import type { TokenIds } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import type { Conversation, Message, MessageImage } from "../conversation.js";
import type { ChatEncoderOptions } from "../labels/chat-options.js";
import { type EncodedPrompt, encodePrompt } from "../labels/encode-prompt.js";
import type { ProbedTemplate } from "../labels/probed-template.js";
import { skipEmptyThought } from "../labels/spelling.js";
import type { TokenizeChat } from "../labels/tokenize-chat.js";
import { fullLength } from "../labels/windows.js";
import { hasReasoning } from "../labels/write-reply.js";
import { checkIds, parseReply, type ReplyContext, replyContext, toId } from "../replies/parse-reply.js";
import { readableGrammar } from "../replies/readable.js";
import type { ParsedReply } from "../replies/reply-reader.js";
import { type ApiMessage, takeMessages } from "../take-conversation.js";
import { pinTools } from "../templates/dialect.js";
import { reportNotices } from "../templates/notices.js";
import type { Chat } from "../templates/renderer.js";
import { type Bridge, missingClosing, withoutPictures } from "./bridge.js";
import { History } from "./history.js";
import { continuing } from "./keep-as-text.js";
import { OpenCalls } from "./open-calls.js";
import { type RolloutSample, Transcript } from "./transcript.js";

/** Options of `Rollout.addReply`. */
export interface SampledOptions {
  /** The sampler's log-probability of each id. */
  readonly logprobs?: ArrayLike<number>;
}

/** A conversation that a model is sampling, and the samples that train exactly what it sampled. */
export interface Rollout {
  /** The ids to generate the next reply from. It throws a `ChatError` if the template cannot show a new message. */
  promptIds(): Int32Array;
  /** The pictures whose tokens those ids hold, in order. */
  promptImages(): MessageImage[];
  /** For each of those ids, the index in `messages` that it came from, or -1 for the template's text. */
  promptMessageIndices(): Int32Array;
  /**
   * Takes the ids that were sampled after `promptIds()`, with their stop token. Any that follow it are ignored. Each call of
   * the reply has an id, though the model may have given it none.
   */
  addReply(ids: TokenIds, options?: SampledOptions): ParsedReply;
  /** Adds tools' results, which go in the order of the calls that they name, or what a user says next. None of it is trained. */
  addMessages(messages: readonly (Message | ApiMessage)[]): void;
  /** One, and a further one for each prompt that did not start with the ids so far. */
  samples(): RolloutSample[];
  /** The conversation so far, with each reply as it was parsed. */
  readonly messages: readonly Message[];
  /** The tokens at which generation must stop. */
  readonly stopIds: readonly number[];
  /** What was left out or changed so far, each with its remedy. */
  readonly notices: readonly Notice[];
}

/** What a rollout takes from its encoder. */
export interface RolloutSetup {
  readonly options: ChatEncoderOptions;
  readonly tokenize: TokenizeChat;
  /** A conversation's template, and the conversation as it is to be rendered. */
  begin(conversation: Conversation): { template: ProbedTemplate; chat: Chat };
}

/** The reply that the next prompt is to follow. */
interface LastReply {
  /** Its index in the history. */
  readonly at: number;
  readonly ids: Int32Array;
  readonly isStopped: boolean;
  readonly parsed: Message;
  readonly adapted: Message;
}

/** Each reply is trained whole, so what the template forgets of it later is no loss. */
const FORGOTTEN = new Set(["reasoning-dropped", "call-text-dropped"]);
/** An empty thought is its two tags and some white space. */
const EMPTY_THOUGHT_TOKENS = 16;

export function startRollout({ options, tokenize, begin }: RolloutSetup, conversation: Conversation): Rollout {
  checkTrainsAll(options);
  const { maxLength = Number.POSITIVE_INFINITY } = options;
  const overflow = options.overflow === "window" ? "window" : "turn";
  const { variables } = conversation;
  const { template, chat: opening } = begin(conversation);
  const { tokenizer } = template;
  const tools = opening.tools && pinTools(opening.tools);
  const { stopIds } = readableGrammar(template, Boolean(tools?.length));
  const messages = [...conversation.messages];
  const adapted = [...opening.messages];
  const calls = new OpenCalls(messages);
  const notices = new Map<string, Notice>();
  const transcripts: Transcript[] = [];
  let transcript: Transcript;
  let history: History;
  /** It is unset while the transcript lacks the prompt for the latest messages. */
  let context: ReplyContext | undefined;
  let last: LastReply | undefined;
  /** The transcript's length at the end of the last reply. */
  let replyEnd = 0;
  startSample();
  const headLength = adapted.some(({ role }) => role === "assistant") ? 0 : transcripts[0].length;
  /** Up to this length, a prompt is sure to leave out no more messages than the last one did. */
  const sureLength = overflow === "window" && options.maxLength ? fullLength(headLength, maxLength) : maxLength;

  function report(found: readonly Notice[]): void {
    const kept = found.filter(({ code }) => !FORGOTTEN.has(code));
    for (const one of reportNotices(kept, options.strict)) notices.set(one.message, one);
  }

  function encodeAnew(): EncodedPrompt {
    return encodePrompt(template, tokenize, { messages: adapted, tools }, { maxLength, overflow });
  }

  function startSample(prompt: EncodedPrompt = encodeAnew()): ReplyContext {
    report([...template.loaded.notices, ...prompt.notices]);
    transcript = new Transcript();
    transcripts.push(transcript);
    transcript.addContext(prompt.ids, prompt.messageIndices, prompt.images);
    history = new History(template, tools, prompt.messages);
    last = undefined;
    context = replyContext(template, { messages: prompt.messages, tools });
    return context;
  }

  /** Brings the transcript up to the end of the next prompt. */
  function prompt(): ReplyContext {
    if (context) return context;
    const bridge = last && history.bridgeAfter(last.at);
    if (!last || !bridge || losesThought(last, bridge)) return startSample();
    const { ids, messageIndices, pictures, notices: found } = tokenize(template, bridge.chat).chats[0];
    const start = startAfterLead(bridge, ids);
    const closing = closingIds(last, bridge);
    if (start === undefined || !closing) return startSample();
    const length = replyEnd + closing.length + ids.length - start;
    if (length > sureLength) {
      const anew = encodeAnew();
      if (length > maxLength || anew.messages.length < history.length) return startSample(anew);
    }
    report(found);
    transcript.rewind();
    transcript.addContext(closing);
    // A bridge counts the messages of a digest, which ends as the conversation does.
    const leftOut = messages.length - bridge.chat.messages.length;
    const firstNew = bridge.chat.messages.length - (history.length - last.at - 1);
    transcript.addContext(
      ids.subarray(start),
      messageIndices?.subarray(start).map((at) => (at < firstNew ? -1 : at + leftOut)),
      pictures.map(({ image }) => image),
    );
    const isThinking = bridge.thought === "open";
    context = { tools: tools ?? [], isThinking: (): boolean => isThinking };
    return context;
  }

  /** Whether the history lacks a thought that was sampled, be it an empty one, in a way that no render can show. */
  function losesThought({ ids, parsed, adapted }: LastReply, { hasEmptyThought }: Bridge): boolean {
    if (hasReasoning(parsed)) return !hasReasoning(adapted);
    if (hasEmptyThought) return false;
    const start = tokenizer.decode(ids.subarray(0, EMPTY_THOUGHT_TOKENS), { skipUnknownIds: true });
    return skipEmptyThought(start, 0, start.length, template.reasoning()) > 0;
  }

  /** The index of the first id after the bridge's lead; nothing if one token holds text of both. */
  function startAfterLead({ lead, stop, chat }: Bridge, ids: Int32Array): number | undefined {
    if (stop !== undefined) return ids.indexOf(tokenizer.tokenToId(stop) ?? -1) + 1 || undefined;
    const marks = chat.marks.filter(({ end }) => end <= lead.length);
    const own = tokenize(template, { ...chat, messages: withoutPictures(chat.messages), text: lead, marks }).chats[0];
    return own.ids.every((id, at) => ids[at] === id) ? own.ids.length : undefined;
  }

  /** What the history has at a reply's end, and the model did not sample; nothing if it has no stop token where one was. */
  function closingIds({ ids, isStopped }: LastReply, bridge: Bridge): number[] | undefined {
    const stop = bridge.stop === undefined ? undefined : tokenizer.tokenToId(bridge.stop);
    if (stop !== undefined && ids.at(-1) === stop) return [];
    if (isStopped) return stop === undefined ? undefined : [stop];
    const missing = missingClosing(bridge, tokenizer.decode(ids, { skipUnknownIds: true }));
    return [...continuing(tokenizer, missing), ...(stop === undefined ? [] : [stop])];
  }

  function add(added: readonly Message[]): readonly Message[] {
    const { chat } = begin({ messages: added, tools: conversation.tools, variables });
    for (const message of added) messages.push(message);
    for (const message of chat.messages) {
      adapted.push(message);
      history.add(message);
      context = undefined;
    }
    return chat.messages;
  }

  function addReply(given: TokenIds, asked: SampledOptions = {}): ParsedReply {
    const { logprobs } = optionChecks(ChatError).known(asked, { logprobs: true });
    checkIds(given);
    if (logprobs !== undefined && logprobs?.length !== given.length) throw wrongLogprobs(given.length, logprobs);
    let length = 0;
    let isStopped = false;
    const all = new Int32Array(given.length);
    for (; length < given.length && !isStopped; length++) {
      all[length] = toId(given[length]);
      isStopped = stopIds.has(all[length]);
    }
    const ids = all.subarray(0, length);
    const kept = logprobs && toLogprobs(logprobs, length);
    const reply = parseReply(template, prompt(), ids);
    const at = history.length;
    const [message] = add([reply.message]);
    transcript.addSampled(ids, messages.length - 1, kept);
    replyEnd = transcript.length;
    last = { at, ids, isStopped, parsed: reply.message, adapted: message };
    return { ...reply, message: calls.addReply(reply.message) };
  }

  function addMessages(given: readonly (Message | ApiMessage)[]): void {
    const ordered = calls.inOrder(takeMessages(given));
    add(ordered);
    calls.add(ordered);
  }

  return {
    promptIds(): Int32Array {
      prompt();
      return transcript.ids();
    },
    promptImages(): MessageImage[] {
      prompt();
      return [...transcript.images];
    },
    promptMessageIndices(): Int32Array {
      prompt();
      return transcript.messageIndices();
    },
    addReply,
    addMessages,
    samples: () => transcripts.flatMap((one) => one.sample(options.messageIndices) ?? []),
    get messages(): readonly Message[] {
      return [...messages];
    },
    stopIds: template.stopIds(),
    get notices(): readonly Notice[] {
      return [...notices.values()];
    },
  };
}

function checkTrainsAll({ train = "assistant", reasoning }: ChatEncoderOptions): void {
  if (train === "assistant" && reasoning !== "mask") return;
  const chosen = train === "assistant" ? option("reasoning", "mask") : option("train", train);
  throw new ChatError("invalid-option", phrase`a rollout trains exactly the sampled ids. Leave out ${chosen}`);
}

function wrongLogprobs(count: number, logprobs: ArrayLike<number> | null): ChatError {
  const got =
    typeof logprobs?.length === "number" ? phrase`it has ${logprobs.length}` : phrase`it is ${quote(logprobs)}`;
  return new ChatError(
    "invalid-option",
    phrase`${option("logprobs")} must have a number for each of the ${count} ids, but ${got}`,
  );
}

function toLogprobs(given: ArrayLike<number>, length: number): Float64Array {
  const logprobs = new Float64Array(length);
  for (let at = 0; at < length; at++) {
    if (typeof given[at] !== "number" || Number.isNaN(given[at]))
      throw new ChatError(
        "invalid-option",
        phrase`${option("logprobs")} must be numbers, but item ${at} is ${quote(given[at])}`,
      );
    logprobs[at] = given[at];
  }
  return logprobs;
}
