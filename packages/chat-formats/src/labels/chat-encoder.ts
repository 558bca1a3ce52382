import type { Tokenizer } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import type { Conversation, Message } from "../conversation.js";
import { DROPS_REASONING } from "../templates/find-losses.js";
import { type LoadedTemplate, loadTemplates } from "../templates/load-templates.js";
import { type ChatEncoderOptions, checkChatOptions } from "./chat-options.js";
import { describeTemplate, type TemplateFacts } from "./describe-template.js";
import { type Layout, Typesetter } from "./lay-out.js";
import { type ChatSample, makeSample, nothingToTrain } from "./make-sample.js";
import { checkAnswer, splitPrompt } from "./split-prompt.js";
import { splitTurns } from "./split-turns.js";
import { createLayoutTokenizer } from "./tokenize-layout.js";

/** What one conversation gives. */
export interface EncodedChat<Sample> {
  /** Usually one: none where `overflow` drops it, and several under `splitTurns`. */
  readonly samples: readonly Sample[];
  /** What was left out or changed. Each kind has one wording, so it can be counted. */
  readonly warnings: readonly string[];
}

/** A preference pair: each answer follows the prompt, and ends in its stop token. */
export interface PreferenceSample extends Pick<ChatSample, "cutTokens"> {
  readonly promptIds: Int32Array;
  readonly chosenIds: Int32Array;
  readonly rejectedIds: Int32Array;
}

/** A KTO row: the last answer, and whether it is desirable. */
export interface KtoSample extends Pick<ChatSample, "cutTokens"> {
  readonly promptIds: Int32Array;
  readonly completionIds: Int32Array;
  readonly label: boolean;
}

/** Turns conversations into training samples. Each method throws a `ChatError` for a row that cannot be made exact. */
export interface ChatEncoder {
  /** For supervised fine-tuning. */
  encode(conversation: Conversation): EncodedChat<ChatSample>;
  encodePreference(conversation: Conversation): EncodedChat<PreferenceSample>;
  encodeKto(conversation: Conversation): EncodedChat<KtoSample>;
  /** What probing the template found. */
  describeTemplate(): TemplateFacts;
}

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
  const tokenize = createLayoutTokenizer(tokenizer, options.parseSpecialTokens ?? false);
  const typesetters = new Map<LoadedTemplate, Typesetter>();

  function typesetterFor(hasTools: boolean): Typesetter {
    const template = templateFor(hasTools);
    if (!typesetters.has(template)) typesetters.set(template, new Typesetter(template.renderer(), tokenizer));
    return typesetters.get(template) as Typesetter;
  }

  function layOut(given: readonly Message[], tools: Conversation["tools"], isWanted: (at: number) => boolean): Layout {
    const messages =
      options.reasoning === "drop" ? given.map((message) => ({ ...message, reasoning: undefined })) : given;
    return typesetterFor(Boolean(tools?.length)).layOut({ messages, tools }, isWanted);
  }

  function layOutLastTurn(messages: readonly Message[], tools: Conversation["tools"]): Layout {
    return layOut(messages, tools, (at) => at === messages.length - 1);
  }

  function encode({ messages, tools, preference, label }: Conversation): EncodedChat<ChatSample> {
    if (preference || label === false) {
      throw new ChatError(
        "invalid-row",
        `the row is ${preference ? "a preference pair" : "an undesirable KTO example"}, not an example to imitate`,
      );
    }
    const trainsAll = options.train === "all";
    const isAnswer = ({ role, weight }: Message): boolean => role === "assistant" && (weight !== 0 || trainsAll);
    const last = messages.findLastIndex(isAnswer);
    const isWanted = (at: number): boolean => (options.train === "last" ? at === last : isAnswer(messages[at]));
    if (last < 0 && !trainsAll) throw nothingToTrain();
    if (options.splitTurns) return encodeEachTurn(messages, tools, [...messages.keys()].filter(isWanted));
    const layout = tokenize(layOut(messages, tools, isWanted));
    const sample = makeSample(layout, messages, options);
    return { samples: sample ? [sample] : [], warnings: layout.warnings };
  }

  function encodeEachTurn(
    messages: readonly Message[],
    tools: Conversation["tools"],
    turns: readonly number[],
  ): EncodedChat<ChatSample> {
    const layouts = splitTurns(turns, (at) => layOutLastTurn(messages.slice(0, at + 1), tools));
    const tokenized = layouts.map(tokenize);
    const warnings = new Set(tokenized.flatMap((layout) => layout.warnings));
    const showsAllReasoning = ({ spans, marks }: Layout): boolean =>
      spans.every(
        ({ message }) =>
          !messages[message].reasoning ||
          marks.some(({ source }) => source.message === message && source.field === "reasoning"),
      );
    if (layouts.every(showsAllReasoning)) warnings.delete(DROPS_REASONING);
    return {
      samples: tokenized.flatMap((layout) => makeSample(layout, messages, options) ?? []),
      warnings: [...warnings],
    };
  }

  function encodeAnswers<Sample>(
    conversations: readonly (readonly Message[])[],
    tools: Conversation["tools"],
    name: (answers: readonly Int32Array[]) => Sample,
  ): EncodedChat<Sample & { promptIds: Int32Array; cutTokens: number }> {
    if (options.train === "all" || options.reasoning === "mask") {
      throw new ChatError(
        "unsupported-content",
        "preference and KTO trainers train exactly the whole answer, so its labels cannot be chosen",
      );
    }
    const layouts = conversations.map((messages) => tokenize(layOutLastTurn(messages, tools)));
    const split = splitPrompt(layouts, options);
    return {
      samples: split ? [{ promptIds: split.promptIds, ...name(split.answers), cutTokens: split.cutTokens }] : [],
      warnings: [...new Set(layouts.flatMap((layout) => layout.warnings))],
    };
  }

  return {
    encode,
    encodePreference({ messages, tools, preference }: Conversation): EncodedChat<PreferenceSample> {
      if (!preference) throw new ChatError("invalid-row", "the row is not a preference pair");
      checkAnswer(preference.chosen, "the chosen side");
      checkAnswer(preference.rejected, "the rejected side");
      const sides = [preference.chosen, preference.rejected].map((side) => [...messages, ...side]);
      return encodeAnswers(sides, tools, ([chosenIds, rejectedIds]) => ({ chosenIds, rejectedIds }));
    },
    encodeKto({ messages, tools, label }: Conversation): EncodedChat<KtoSample> {
      if (label === undefined) throw new ChatError("invalid-row", "the row has no KTO label");
      checkAnswer(messages.slice(-1), "the completion");
      return encodeAnswers([messages], tools, ([completionIds]) => ({ completionIds, label }));
    },
    describeTemplate: () => describeTemplate(typesetterFor(false)),
  };
}
