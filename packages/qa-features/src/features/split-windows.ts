import {
  type Encoding,
  encodeWindows,
  type ModelInput,
  type PlacedSequence,
  type Tokenizer,
} from "@x/tokenizer-adapter";
import { checkInteger } from "../check-option.js";
import { QaError } from "../qa-error.js";
import { trim } from "../text/white-space.js";
import { contextEncoder, type EncodedContext } from "./encoded-context.js";
import type { CodePointSpan, ReaderKind } from "./feature.js";
import { contextSequence, specialTokenCount } from "./pair-layout.js";

/** How a context is split into windows, each with the question. */
export interface WindowOptions {
  /** The most tokens in a window. It is capped at the model's own length. Default: 512. */
  readonly maxLength?: number;
  /** How many tokens of the context each window shares with the one before. Default: 128. */
  readonly stride?: number;
  /** Keep only this many tokens of a question. Default: all. */
  readonly maxQuestionLength?: number;
  /** Encode `[SEP]` and the like in a question or a context as ordinary text. Default: false, as in Python. */
  readonly specialTokensAsText?: boolean;
}

export interface Window {
  readonly input: ModelInput;
  /** Which of the context's tokens it holds, and where. */
  readonly held: PlacedSequence;
}

export interface SplitExample {
  readonly context: EncodedContext;
  readonly question: Encoding;
  readonly questionCut: boolean;
  readonly windows: readonly Window[];
}

export interface WindowSplitter {
  readonly maxLength: number;
  split(question: string, context: string): SplitExample;
}

interface SplitterOptions extends WindowOptions {
  readonly reader: ReaderKind;
  readonly pad: boolean;
  /** The model's length, where more than the tokenizer is known of it. */
  readonly modelLength?: number;
}

const MAX_LENGTH = 2 ** 24;

export function createSplitter(tokenizer: Tokenizer, options: SplitterOptions): WindowSplitter {
  const { pad, specialTokensAsText = false } = options;
  const specials = specialTokenCount(tokenizer);
  const wantedLength = checkInteger("maxLength", options.maxLength ?? 512, specials + 2, MAX_LENGTH);
  const maxLength = Math.min(wantedLength, tokenizer.config.maxLength ?? MAX_LENGTH, options.modelLength ?? MAX_LENGTH);
  const stride = checkInteger("stride", options.stride ?? 128, 0, MAX_LENGTH);
  const maxQuestionLength = checkInteger("maxQuestionLength", options.maxQuestionLength ?? MAX_LENGTH, 1, MAX_LENGTH);
  if (pad && !tokenizer.specialTokens.pad) {
    throw new QaError("missing-special-token", "The tokenizer has no pad token. Give it one, or turn padding off.");
  }
  // Retro-Reader strips the sketch reader's texts and not the intensive reader's, and its models expect those ids.
  const trims = options.reader === "sketch";
  const encodeContext = contextEncoder(tokenizer, { trim: trims, specialTokensAsText });
  const side = contextSequence(tokenizer);
  const truncation = side === 0 ? "onlyFirst" : "onlySecond";
  const windowOptions = { maxLength, stride, truncation, padTo: pad ? maxLength : undefined } as const;

  function checkRoom(questionLength: number, contextLength: number): void {
    const room = maxLength - specials - questionLength;
    if (contextLength <= room || room > stride) return;
    const left = room > 0 ? `room for ${room} of the context's ${contextLength}` : "no room for the context";
    const overlap = room > 0 ? `, and windows that overlap by ${stride} would never advance` : "";
    const lower = room > 0 ? `lower the stride to under ${room}, ` : "";
    throw new QaError(
      "question-too-long",
      `In a window of ${maxLength} tokens, ${specials} special tokens and the question's ${questionLength} leave ` +
        `${left}${overlap}. Raise the maximum length, ${lower}or cap the question's length.`,
    );
  }

  function split(questionText: string, contextText: string): SplitExample {
    const context = encodeContext(contextText);
    const text = trims ? trim(questionText) : questionText;
    const { ids } = tokenizer.encode(text, { addSpecialTokens: false, specialTokensAsText });
    const questionCut = ids.length > maxQuestionLength;
    const question = { ids: questionCut ? ids.subarray(0, maxQuestionLength) : ids };
    checkRoom(question.ids.length, context.encoding.ids.length);
    const pair = side === 0 ? ([context.encoding, question] as const) : ([question, context.encoding] as const);
    const inputs = encodeWindows(tokenizer, pair, windowOptions);
    return { context, question, questionCut, windows: inputs.map((input) => ({ input, held: input.sequences[side] })) };
  }

  return { maxLength, split };
}

export function offsetMapping({ input, held }: Window, { spans }: EncodedContext): (CodePointSpan | null)[] {
  const mapping = new Array<CodePointSpan | null>(input.ids.length).fill(null);
  for (let token = held.start; token < held.end; token++) mapping[held.position + token - held.start] = spans[token];
  return mapping;
}
