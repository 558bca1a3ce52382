// From a conversation to a trainer's samples:
//
//   render-chat ─────────────▶ text, with marks and spans ── tokenize-chat ──▶ ids, with spans ── samples ──▶ labels
//     └ find-spans, by the turn-style and stop-tokens that probing found        └ pictures, typed-tokens
//
// Each step refuses a row rather than guess, and passes on its notices.

import { type Notice, option, phrase } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import type { Conversation, Message } from "../conversation.js";
import { copyWith } from "../formats/copy-with.js";
import { type LoadedTemplate, loadTemplates, needsOf } from "../templates/load-templates.js";
import { note, reportNotices } from "../templates/notices.js";
import type { Chat } from "../templates/renderer.js";
import { type ChatEncoderOptions, checkChatOptions } from "./chat-options.js";
import { describeTemplate, type TemplateFacts } from "./describe-template.js";
import { type EncodedPrompt, encodePrompt, type PromptOptions } from "./encode-prompt.js";
import type { ProbedTemplate } from "./find-spans.js";
import { withReasoningRemedy } from "./lost-reasoning.js";
import { noPictureModel } from "./pictures.js";
import { ChatRender, type RenderedChat } from "./render-chat.js";
import {
  type ChatSample,
  checkAnswer,
  type KtoSample,
  makeSample,
  noAnswerFits,
  nothingToTrain,
  type PreferenceSample,
  type PromptAndAnswers,
  splitPrompt,
} from "./samples.js";
import { splitTurns } from "./split-turns.js";
import { createChatTokenizer, withOwnIds } from "./tokenize-chat.js";
import { probeTurnStyle } from "./turn-style.js";

/** What one conversation gives. */
export interface EncodedChat<Sample> {
  /** Usually one: none where `overflow` drops it, and several under `splitTurns`. */
  readonly samples: readonly Sample[];
  /** What was left out or changed, each with its remedy. */
  readonly notices: readonly Notice[];
}

/** What a conversation gives for its own kind of training. */
export type EncodedAny =
  | ({ readonly kind: "sft" } & EncodedChat<ChatSample>)
  | ({ readonly kind: "preference" } & EncodedChat<PreferenceSample>)
  | ({ readonly kind: "kto" } & EncodedChat<KtoSample>);

/** Turns conversations into training samples. Each method throws a `ChatError` for a row that cannot be made exact. */
export interface ChatEncoder {
  /** For supervised fine-tuning. */
  encode(conversation: Conversation): EncodedChat<ChatSample>;
  encodePreference(conversation: Conversation): EncodedChat<PreferenceSample>;
  encodeKto(conversation: Conversation): EncodedChat<KtoSample>;
  /** Whichever of the three above the conversation is for. */
  encodeAny(conversation: Conversation): EncodedAny;
  /** For inference: the ids of Python's `apply_chat_template` with `add_generation_prompt`. */
  encodePrompt(conversation: Conversation, options?: PromptOptions): EncodedPrompt;
  /** What probing the template found. */
  describeTemplate(): TemplateFacts;
}

const LONG_SAMPLES = note(
  "samples-dropped",
  "some turns of a split row are too long, and are left out",
  phrase`To keep them, raise ${option("maxLength")}`,
);

/**
 * Trains what the model must generate: each answer, from the end of the generation prompt through its stop token.
 *
 * @example
 * const { samples } = createChatEncoder(tokenizer).encode(readConversation(row));
 * // samples[0].labels: [-100, …, -100, 9707, 151645, -100]
 */
export function createChatEncoder(tokenizer: Tokenizer, options: ChatEncoderOptions = {}): ChatEncoder {
  checkChatOptions(options);
  const templateFor = loadTemplates(tokenizer, options);
  const tokenize = createChatTokenizer(tokenizer, options);
  const probed = new WeakMap<LoadedTemplate, ProbedTemplate>();

  function probe(loaded: LoadedTemplate): ProbedTemplate {
    let template = probed.get(loaded);
    if (!template) {
      const renderer = loaded.renderer();
      const startsInGaps = loaded.hasFixedPrompt ? { user: new Map(), tool: new Map() } : {};
      template = { renderer, style: probeTurnStyle(renderer, tokenizer), startsInGaps };
      probed.set(loaded, template);
    }
    return template;
  }

  /** The row's template, the row as it is to be rendered, and a list for all that there will be to say of it. */
  function begin(conversation: Conversation): { template: ProbedTemplate; chat: Chat; notices: Notice[] } {
    const needs = needsOf(conversation);
    if (needs.hasPictures && !options.pictures) throw noPictureModel();
    const loaded = templateFor(needs);
    const chat = { messages: withoutDropped(conversation.messages), tools: conversation.tools };
    return { template: probe(loaded), chat, notices: [...loaded.notices] };
  }

  function withoutDropped(messages: readonly Message[]): readonly Message[] {
    return options.reasoning === "drop"
      ? messages.map((message) => copyWith(message, { reasoning: undefined }))
      : messages;
  }

  function encode(conversation: Conversation): EncodedChat<ChatSample> {
    checkIsExample(conversation);
    const { template, chat, notices } = begin(conversation);
    const { messages } = chat;
    const isAnswer = ({ role, weight }: Message): boolean =>
      role === "assistant" && (weight !== 0 || options.train === "all");
    const last = messages.findLastIndex(isAnswer);
    if (last < 0 && options.train !== "all") throw nothingToTrain();
    const isWanted = (at: number): boolean => (options.train === "last" ? at === last : isAnswer(messages[at]));

    const renders = options.splitTurns
      ? splitTurns(template, chat, [...messages.keys()].filter(isWanted))
      : [renderTurns(template, chat, isWanted)];
    const samples: ChatSample[] = [];
    for (const rendered of renders) {
      const tokenized = tokenize(template, rendered);
      const sample = makeSample(tokenized, options);
      if (sample) samples.push(sample);
      for (const one of withReasoningRemedy(tokenized.notices, template, rendered, options.splitTurns))
        notices.push(one);
    }
    if (samples.length === 0 && options.overflow !== "drop") throw noAnswerFits(options.maxLength ?? 0);
    if (samples.length > 0 && samples.length < renders.length) notices.push(LONG_SAMPLES);
    return { samples, notices: reportNotices(notices, options.strict) };
  }

  /** `endings` are the messages that follow the conversation's on each side; the last of them all is the answer. */
  function encodeAnswers(
    conversation: Conversation,
    endings: readonly (readonly Message[])[],
  ): EncodedChat<PromptAndAnswers> {
    if (options.train === "all" || options.reasoning === "mask") {
      const chosen = options.train === "all" ? option("train", "all") : option("reasoning", "mask");
      const fault = phrase`preference and KTO trainers train exactly the whole answer, so its labels cannot be chosen`;
      throw new ChatError("unsupported-content", phrase`${fault}. Leave out ${chosen}`);
    }
    const { template, chat, notices } = begin(conversation);
    const sides = endings.map((ending) => {
      const messages = [...chat.messages, ...withoutDropped(ending)];
      const rendered = renderTurns(template, { ...chat, messages }, (at) => at === messages.length - 1);
      const tokenized = tokenize(template, rendered);
      for (const one of withReasoningRemedy(tokenized.notices, template, rendered, false)) notices.push(one);
      return withOwnIds(tokenized);
    });
    const split = splitPrompt(sides, options);
    return { samples: split ? [split] : [], notices: reportNotices(notices, options.strict) };
  }

  function encodePreference(conversation: Conversation): EncodedChat<PreferenceSample> {
    const { preference } = conversation;
    if (!preference) throw new ChatError("invalid-row", "the row is not a preference pair");
    checkAnswer(preference.chosen, "the chosen side");
    checkAnswer(preference.rejected, "the rejected side");
    const encoded = encodeAnswers(conversation, [preference.chosen, preference.rejected]);
    const samples = encoded.samples.map(({ answers: [chosenIds, rejectedIds], ...rest }) => ({
      ...rest,
      chosenIds,
      rejectedIds,
    }));
    return { ...encoded, samples };
  }

  function encodeKto(conversation: Conversation): EncodedChat<KtoSample> {
    const { label } = conversation;
    if (label === undefined) throw new ChatError("invalid-row", "the row has no KTO label");
    checkAnswer(conversation.messages.slice(-1), "the completion");
    const encoded = encodeAnswers(conversation, [[]]);
    const samples = encoded.samples.map(({ answers: [completionIds], ...rest }) => ({ ...rest, completionIds, label }));
    return { ...encoded, samples };
  }

  return {
    encode,
    encodePreference,
    encodeKto,
    encodeAny(conversation: Conversation): EncodedAny {
      if (conversation.preference) return { kind: "preference", ...encodePreference(conversation) };
      if (conversation.label !== undefined) return { kind: "kto", ...encodeKto(conversation) };
      const { samples, notices } = encode(conversation);
      return { kind: "sft", samples, notices };
    },
    encodePrompt(
      conversation: Conversation,
      { maxLength = options.maxLength, prefill }: PromptOptions = {},
    ): EncodedPrompt {
      const { template, chat, notices } = begin(conversation);
      const { notices: found, ...prompt } = encodePrompt(template, tokenize, chat, { maxLength, prefill });
      return { ...prompt, notices: reportNotices([...notices, ...found], options.strict) };
    },
    describeTemplate: () => describeTemplate(probe(templateFor({}))),
  };
}

function checkIsExample({ preference, label }: Conversation): void {
  if (preference) throw new ChatError("invalid-row", "the row is a preference pair, not an example to imitate");
  if (label === false)
    throw new ChatError("invalid-row", "the row is an undesirable KTO example, not an example to imitate");
}

function renderTurns(template: ProbedTemplate, chat: Chat, isWanted: (at: number) => boolean): RenderedChat {
  const render = new ChatRender(template, chat);
  return render.withSpans(render.findSpans(isWanted));
}
