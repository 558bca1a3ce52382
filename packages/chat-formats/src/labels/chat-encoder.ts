// From a conversation to a trainer's samples:
//
//   thinking ──▶ serve-turns ──▶ texts, with marks and spans ── tokenize-chat ──▶ ids, with spans ── samples ──▶ labels
//                  └ prompts, find-spans, write-reply             └ pictures, typed-tokens, text-tokenizer
//
// A row whose shape has come before skips the middle: `layouts` puts its data into what those steps gave for a stand-in.
// What they know of a template is in probed-template. Each step refuses a row rather than guess, and passes on its notices.

import { type Notice, option, phrase } from "@x/contracts";
import type { TokenIds, Tokenizer } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import type { Conversation, Message } from "../conversation.js";
import {
  createReplyParser,
  parseReply,
  type ReplyOptions,
  type ReplyParser,
  replyContext,
} from "../replies/parse-reply.js";
import type { ParsedReply } from "../replies/reply-reader.js";
import { type ResponseTemplate, writeResponseTemplate } from "../replies/response-template.js";
import { createRolloutTokenizer } from "../rollouts/keep-as-text.js";
import { type Rollout, startRollout } from "../rollouts/rollout.js";
import { type ConversationLike, takeConversation } from "../take-conversation.js";
import { needsOf } from "../templates/load-templates.js";
import { findUndefinedTools } from "../templates/losses.js";
import { note, reportNotices } from "../templates/notices.js";
import type { Chat } from "../templates/renderer.js";
import { checkAnswer, type PromptAndAnswers, runIsSplit, runIsTooLong, splitPrompt } from "./answers.js";
import { type ChatEncoderOptions, splitsTurns } from "./chat-options.js";
import { describeTemplate, type TemplateFacts } from "./describe-template.js";
import { windowsOf } from "./encode-prompt.js";
import { Layouts } from "./layouts.js";
import type { ProbedTemplate, Switch } from "./probed-template.js";
import { type PromptEncoder, preparePrompting } from "./prompt-encoder.js";
import {
  type ChatSample,
  type KtoSample,
  makeSample,
  noAnswerFits,
  nothingToTrain,
  type PreferenceSample,
} from "./samples.js";
import { type RenderedChat, renderWhole, serveTurns } from "./serve-turns.js";
import { type ThinkingMode, thinkingMode } from "./thinking.js";
import type { TokenizeChat, TokenizedChat } from "./tokenize-chat.js";
import { refuseAllMasked, refuseEmptyAnswers, refuseUnfinishedThoughts } from "./unfit-answers.js";
import { helpForLongRun, indicesIn } from "./windows.js";
import { hasReasoning } from "./write-reply.js";

/** What one conversation gives. */
export interface EncodedChat<Sample> {
  /** One, or several where the template prints a turn otherwise once more follow; none where `overflow` drops them. */
  readonly samples: readonly Sample[];
  /** Set if there are several samples. `extraTokens` is how many tokens they have beyond the longest one's. */
  readonly split?: { readonly extraTokens: number };
  /** The thinking switch that the row was given. The model must be served with it. */
  readonly thinking?: Switch;
  /** How many turns are not trained as they are served. It is 0 unless `splitTurns` is off. */
  readonly unservedTurns: number;
  /** What was left out or changed, each with its remedy. */
  readonly notices: readonly Notice[];
}

/** What a conversation gives for its own kind of training. */
export type EncodedAny =
  | ({ readonly kind: "sft" } & EncodedChat<ChatSample>)
  | ({ readonly kind: "preference" } & EncodedChat<PreferenceSample>)
  | ({ readonly kind: "kto" } & EncodedChat<KtoSample>);

/** Turns conversations into training samples. Each method throws a `ChatError` for a row that cannot be made exact. */
export interface ChatEncoder extends PromptEncoder {
  /** For supervised fine-tuning. */
  encode(conversation: ConversationLike): EncodedChat<ChatSample>;
  encodePreference(conversation: ConversationLike): EncodedChat<PreferenceSample>;
  encodeKto(conversation: ConversationLike): EncodedChat<KtoSample>;
  /** Whichever of the three above the conversation is for. */
  encodeAny(conversation: ConversationLike): EncodedAny;
  /** The turn that a model sampled. `conversation` is what its prompt was made from. */
  parseReply(conversation: ConversationLike, ids: TokenIds, options?: ReplyOptions): ParsedReply;
  /** The same while the model samples, with each piece as soon as it is certain. */
  createReplyParser(conversation: ConversationLike, options?: ReplyOptions): ReplyParser;
  /** What Python's transformers 5 needs to parse the same replies. */
  responseTemplate(): ResponseTemplate;
  /** Starts a conversation that a model will sample, whose samples train exactly the ids that it sampled. */
  startRollout(conversation: ConversationLike): Rollout;
  /** What probing the template found. */
  describeTemplate(): TemplateFacts;
}

const LONG_SAMPLES = note(
  "samples-dropped",
  "some turns of a split row are too long, and are left out",
  phrase`To keep them, raise ${option("maxLength")}`,
);

const IN_WINDOWS = note(
  "windows",
  "long runs are trained in windows, which leave out their older steps",
  phrase`Prompt the model alike, with ${option("overflow", "window")} and the same ${option("maxLength")}`,
);

const NOT_SERVED = note(
  "turns-not-served",
  "some turns are not trained as a server would prompt for them, or lack their reasoning or their stop token",
  phrase`Each gets its own prompt without ${option("splitTurns", false)} and ${option("train", "all")}`,
);

/**
 * Trains what the model is served: each answer, through its stop token, after the ids that `encodePrompt` gives for it.
 *
 * @example
 * const { samples } = createChatEncoder(tokenizer).encode(readConversation(row));
 * // samples[0].labels: [-100, …, -100, 9707, 151645, -100]
 */
export function createChatEncoder(tokenizer: Tokenizer, options: ChatEncoderOptions = {}): ChatEncoder {
  const { templateFor, tokenize, begin, adapt, encodePrompt } = preparePrompting(tokenizer, options);
  const splits = splitsTurns(options);
  const layouts = new Layouts(tokenizer, options, { render: renderTurns, tokenize });
  let tokenizePrompt: TokenizeChat | undefined;

  /** The whole render as one sample is Python's, and so has only the variables that the user gave. */
  function chooseMode(template: ProbedTemplate, trained: readonly Message[]): ThinkingMode {
    refuseUnfinishedThoughts(trained);
    return splits ? thinkingMode(template, trained.some(hasReasoning)) : { template };
  }

  function renderTurns(
    template: ProbedTemplate,
    chat: Chat,
    wanted: readonly number[],
  ): { chats: RenderedChat[]; skipped: number } {
    if (splits) return serveTurns(template, chat, wanted, options.maxLength);
    return { chats: [renderWhole(template, chat, wanted)], skipped: 0 };
  }

  /** The samples that train the `wanted` messages. It adds to `notices`. */
  function tokenizeTurns(
    template: ProbedTemplate,
    chat: Chat,
    wanted: readonly number[],
    notices: Notice[],
  ): { chats: TokenizedChat[]; skipped: number } {
    const laidOut = layouts.tokenize(template, chat, wanted);
    const chats = laidOut ?? [];
    let skipped = 0;
    if (!laidOut) {
      const rendered = renderTurns(template, chat, wanted);
      skipped = rendered.skipped;
      for (const one of rendered.chats) {
        const tokenized = tokenize(template, one);
        skipped += tokenized.skipped;
        for (const piece of tokenized.chats) chats.push(piece);
      }
    }
    for (const piece of chats) for (const found of piece.notices) notices.push(found);
    for (const found of findUndefinedTools(chat, wanted)) notices.push(found);
    return { chats, skipped };
  }

  /** The same, with each turn in its window. */
  function tokenizeWindows(
    template: ProbedTemplate,
    { messages, tools }: Chat,
    wanted: readonly number[],
    notices: Notice[],
  ): { chats: TokenizedChat[]; skipped: number; windows?: number } {
    const history = { messages: messages.slice(0, wanted.at(-1)), tools };
    const windows = windowsOf(template, tokenize, history, options.maxLength);
    if (windows.length === 1) return tokenizeTurns(template, { messages, tools }, wanted, notices);
    const found = { chats: [] as TokenizedChat[], skipped: 0, windows: 0 };
    let next = 0;
    for (const [at, window] of windows.entries()) {
      const first = next;
      while (next < wanted.length && wanted[next] < (windows[at + 1]?.opensAt ?? messages.length)) next++;
      if (next === first) continue;
      const held = indicesIn(window, wanted[next - 1] + 1);
      const turns = wanted.slice(first, next).map((turn) => turn - window.from + window.kept.length);
      const chat = { messages: held.map((each) => messages[each]), tools };
      const { chats, skipped } = tokenizeTurns(template, chat, turns, notices);
      for (const one of chats)
        found.chats.push({ ...one, messageIndices: one.messageIndices?.map((each) => held[each] ?? -1) });
      found.skipped += skipped;
      found.windows++;
    }
    notices.push(IN_WINDOWS);
    return found;
  }

  function finish<Sample>(
    samples: readonly Sample[],
    chats: readonly TokenizedChat[],
    { template, thinking, notice }: ThinkingMode,
    notices: Notice[],
    split?: EncodedChat<Sample>["split"],
  ): EncodedChat<Sample> {
    const unservedTurns = splits ? 0 : countUnserved(chats);
    if (unservedTurns > 0) notices.push(NOT_SERVED);
    if (notice) notices.push(notice);
    for (const found of template.loaded.notices) notices.push(found);
    return { samples, split, thinking, unservedTurns, notices: reportNotices(notices, options.strict) };
  }

  function encode(conversation: Conversation): EncodedChat<ChatSample> {
    checkIsExample(conversation);
    const { template, chat } = begin(conversation);
    const { messages } = chat;
    const wanted = turnsToTrain(messages, options);
    const trained: Message[] = [];
    for (const at of wanted) trained.push(messages[at]);
    refuseEmptyAnswers(trained);
    const mode = chooseMode(template, trained);

    const notices: Notice[] = [];
    const tokenizeAll: typeof tokenizeWindows = options.overflow === "window" ? tokenizeWindows : tokenizeTurns;
    const { chats, skipped, windows = 1 } = tokenizeAll(mode.template, chat, wanted, notices);
    const samples: ChatSample[] = [];
    for (const tokenized of chats) {
      const sample = makeSample(tokenized, options);
      if (sample) samples.push(sample);
    }
    if (options.maxLength !== undefined) noteOverflow(messages, chats, samples.length, skipped, notices);
    if (samples.length < 2) return finish(samples, chats, mode, notices);
    if (chats.length > windows)
      notices.push(splitNotice(trained.some(hasReasoning) ? mode.template.historySwitch() : undefined));
    return finish(samples, chats, mode, notices, { extraTokens: tokensBeyondLongest(samples) });
  }

  /** Says what `maxLength` has cost a row that gave `kept` samples, or refuses it if that is everything. */
  function noteOverflow(
    messages: readonly Message[],
    chats: readonly TokenizedChat[],
    kept: number,
    skipped: number,
    notices: Notice[],
  ): void {
    const { maxLength = Number.POSITIVE_INFINITY, overflow, train } = options;
    if (kept === 0 && overflow !== "drop") throw noAnswerFits(maxLength, helpForLongRun(messages, overflow));
    const isAnyDropped = kept < chats.length + skipped;
    if (kept > 0 && isAnyDropped) notices.push(LONG_SAMPLES);
    if (train === "all" || !(isAnyDropped || chats.some(({ spans }) => spans[spans.length - 1].end > maxLength)))
      return;
    const help = helpForLongRun(messages, overflow);
    const lost = kept === 0 ? "a long run is left out whole" : "answers of a long run are cut off, and are not trained";
    if (help) notices.push(note("answers-cut-off", lost, help));
  }

  /** `endings` are the messages that follow the conversation's on each side. With none, its own last is the answer. */
  function encodeAnswers(
    conversation: Conversation,
    endings: readonly (readonly Message[])[],
  ): EncodedChat<PromptAndAnswers> {
    if (options.train === "all" || options.reasoning === "mask") {
      const chosen = options.train === "all" ? option("train", "all") : option("reasoning", "mask");
      const fault = phrase`preference and KTO trainers train exactly the whole answer, so its labels cannot be chosen`;
      throw new ChatError("unsupported-content", phrase`${fault}. Leave out ${chosen}`);
    }
    const { template, chat } = begin(conversation);
    const talks = endings.map((ending) => {
      const messages = [...chat.messages, ...adapt(ending)];
      if (ending.length < 2) return { messages, wanted: [messages.length - 1] };
      const answers = messages.flatMap(({ role, weight }, at) =>
        at >= chat.messages.length && role === "assistant" && weight !== 0 ? [at] : [],
      );
      if (answers.length === 0) throw nothingToTrain();
      return { messages, wanted: options.train === "last" ? answers.slice(-1) : answers };
    });
    const trained = talks.flatMap(({ messages, wanted }) => wanted.map((at) => messages[at]));
    const mode = chooseMode(template, trained);
    const notices: Notice[] = [];
    const sides = talks.flatMap(({ messages, wanted }) => {
      const tokenizeAll: typeof tokenizeWindows = options.overflow === "window" ? tokenizeWindows : tokenizeTurns;
      const { chats, skipped, windows = 1 } = tokenizeAll(mode.template, { ...chat, messages }, wanted, notices);
      if (windows > 1) throw runIsTooLong();
      if (skipped > 0) return [];
      if (chats.length > 1) throw runIsSplit(trained.some(hasReasoning) ? mode.template.historySwitch() : undefined);
      return chats;
    });
    if (sides.length < talks.length && options.overflow !== "drop") throw noAnswerFits(options.maxLength ?? 0);
    const partEarly = talks.some(({ wanted }) => wanted[0] > chat.messages.length);
    const joined = sides.length < talks.length ? undefined : splitPrompt(sides, options, partEarly);
    return finish(joined ? [joined] : [], sides, mode, notices);
  }

  function encodePreference(conversation: Conversation): EncodedChat<PreferenceSample> {
    const { preference } = conversation;
    if (!preference) throw new ChatError("invalid-row", "the row is not a preference pair");
    checkAnswer(preference.chosen, "the chosen side", options.pairMasks);
    checkAnswer(preference.rejected, "the rejected side", options.pairMasks);
    refuseEmptyAnswers(preference.chosen);
    const encoded = encodeAnswers(conversation, [preference.chosen, preference.rejected]);
    const samples = encoded.samples.map(({ answers: [chosenIds, rejectedIds], masks, ...rest }) => ({
      ...rest,
      chosenIds,
      rejectedIds,
      ...(masks && { chosenMask: masks[0], rejectedMask: masks[1] }),
    }));
    return { ...encoded, samples };
  }

  function encodeKto(conversation: Conversation): EncodedChat<KtoSample> {
    const { label } = conversation;
    if (label === undefined) throw new ChatError("invalid-row", "the row has no KTO label");
    checkAnswer(conversation.messages.slice(-1), "the completion");
    if (label) refuseEmptyAnswers(conversation.messages.slice(-1));
    const encoded = encodeAnswers(conversation, [[]]);
    const samples = encoded.samples.map(({ answers: [completionIds], masks: _, ...rest }) => ({
      ...rest,
      completionIds,
      label,
    }));
    return { ...encoded, samples };
  }

  return {
    encode: (given) => encode(takeConversation(given)),
    encodePreference: (given) => encodePreference(takeConversation(given)),
    encodeKto: (given) => encodeKto(takeConversation(given)),
    encodeAny(given: ConversationLike): EncodedAny {
      const conversation = takeConversation(given);
      if (conversation.preference) return { kind: "preference", ...encodePreference(conversation) };
      if (conversation.label !== undefined) return { kind: "kto", ...encodeKto(conversation) };
      const { samples, split, thinking, unservedTurns, notices } = encode(conversation);
      return { kind: "sft", samples, split, thinking, unservedTurns, notices };
    },
    encodePrompt,
    parseReply(given: ConversationLike, ids: TokenIds, asked?: ReplyOptions): ParsedReply {
      const conversation = takeConversation(given);
      const template = templateFor(needsOf(conversation));
      return parseReply(template, replyContext(template, conversation, asked), ids);
    },
    createReplyParser(given: ConversationLike, asked?: ReplyOptions): ReplyParser {
      const conversation = takeConversation(given);
      const template = templateFor(needsOf(conversation));
      return createReplyParser(template, replyContext(template, conversation, asked));
    },
    responseTemplate: () => writeResponseTemplate(templateFor({ hasTools: true })),
    startRollout(given: ConversationLike): Rollout {
      const conversation = takeConversation(given);
      tokenizePrompt ??= createRolloutTokenizer(tokenizer, options);
      return startRollout({ options, tokenize: tokenizePrompt, begin }, conversation);
    },
    describeTemplate: () => describeTemplate(templateFor({})),
  };
}

function checkIsExample({ preference, label }: Conversation): void {
  if (preference) throw new ChatError("invalid-row", "the row is a preference pair, not an example to imitate");
  if (label === false)
    throw new ChatError("invalid-row", "the row is an undesirable KTO example, not an example to imitate");
}

function turnsToTrain(messages: readonly Message[], { train }: ChatEncoderOptions): number[] {
  const answers: number[] = [];
  for (let at = 0; at < messages.length; at++)
    if (messages[at].role === "assistant" && (messages[at].weight !== 0 || train === "all")) answers.push(at);
  if (answers.length === 0 && train !== "all") {
    refuseAllMasked(messages);
    throw nothingToTrain();
  }
  return train === "last" ? answers.slice(-1) : answers;
}

function tokensBeyondLongest(samples: readonly ChatSample[]): number {
  let sum = 0;
  let longest = 0;
  for (const { ids } of samples) {
    sum += ids.length;
    longest = Math.max(longest, ids.length);
  }
  return sum - longest;
}

/** The late text of a call is a span of its own, but no further turn. */
function countUnserved(chats: readonly TokenizedChat[]): number {
  const turnsOf = ({ spans }: TokenizedChat): number =>
    new Set(spans.filter(({ isUnserved }) => isUnserved).map(({ message }) => message)).size;
  return chats.reduce((sum, chat) => sum + turnsOf(chat), 0);
}

const WHY_SPLIT =
  "rows are split into several samples, so that each turn follows the prompt that a server makes for it";
const SPLIT = note(
  "turns-split",
  WHY_SPLIT,
  phrase`${option("splitTurns", false)} gives one sample, in which some turns do not`,
);

function splitNotice(keeping: Switch | undefined): Notice {
  if (!keeping) return SPLIT;
  const setting = option("variables", { [keeping.name]: keeping.value });
  const remedy = phrase`${setting} saves samples, if the model will be served with that variable too`;
  return note("turns-split", WHY_SPLIT, remedy, keeping.name);
}
