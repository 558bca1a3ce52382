// One question from end to end, around a model that the caller runs or has run: windows out, logits in, an answer out.
import { type OptionNames, option, phrase } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { isList } from "../examples/cells.js";
import type { ExampleId, QaExample } from "../examples/example.js";
import { readExample } from "../examples/read-example.js";
import type { InputColumns, ReaderKind } from "../features/feature.js";
import { paddingSideOf } from "../features/pair-layout.js";
import {
  createSplitter,
  offsetMapping,
  WINDOW_OPTIONS,
  type WindowOptions,
  type WindowSplitter,
} from "../features/windows.js";
import { check, namingExample, QaError } from "../qa-error.js";
import { type FoundAnswers, readSpanOptions, type SpanOptions } from "./best-spans.js";
import { type AnswerWindow, type BeamOutput, findAnswers, findBeamAnswers, type SpanLogits } from "./find-answers.js";
import { readVerifyOptions, type VerifiedAnswer, type VerifyOptions, verifyAnswer } from "./verify-answer.js";

/** Options of `createAnswerer`. Those of windows must be the ones that the model's features were made with. */
export interface AnswererOptions extends WindowOptions, SpanOptions, VerifyOptions {
  /** The model saw windows that were padded to `maxLength`, so wider logits are not theirs. Default: false. */
  readonly pad?: boolean;
  /** Default: the intensive reader's tokenizer. */
  readonly sketchTokenizer?: Tokenizer;
  /** The longest input that each model takes, where its tokenizer does not say. */
  readonly modelLength?: number;
  readonly sketchModelLength?: number;
}

const OPTIONS: OptionNames<AnswererOptions> = {
  ...WINDOW_OPTIONS,
  nBest: true,
  maxAnswerLength: true,
  beta1: true,
  beta2: true,
  threshold: true,
  sketchLabels: true,
  pad: true,
  sketchTokenizer: true,
  modelLength: true,
  sketchModelLength: true,
};

/** A question that waits for the model's output. */
export interface OpenQuestion {
  /** The intensive reader's inputs, without padding. */
  readonly windows: readonly InputColumns[];
  /** The sketch reader's. */
  sketchWindows(): readonly InputColumns[];
  /** Takes an output for each window, in order. Logits may have been padded, by a collator and by `Trainer.predict`. */
  answer(
    outputs: readonly SpanLogits[] | readonly BeamOutput[],
    sketchLogits?: readonly ArrayLike<number>[],
  ): VerifiedAnswer & { readonly id?: ExampleId };
}

/** Turns examples into windows, and a model's output for those windows into answers. */
export interface Answerer {
  open(example: QaExample): OpenQuestion;
}

/** What `Trainer.predict` puts on the right of a batch's logits, to make them as wide as the widest batch's. */
const TRAINER_FILLER = -100;

/**
 * Answers questions with any runtime, or from saved logits.
 *
 * @example
 * const question = createAnswerer(bert).open({ question: "Who?", context: "Ann met Bob" });
 * question.answer(question.windows.map(runModel)).answer; // "Bob"
 */
export function createAnswerer(tokenizer: Tokenizer, options: AnswererOptions = {}): Answerer {
  check.known(options, OPTIONS);
  const paddingSide = paddingSideOf(tokenizer, options);
  const [spanOptions, verifyOptions] = [readSpanOptions(options), readVerifyOptions(options)];
  const splitterOf = (reader: ReaderKind, itsTokenizer: Tokenizer, modelLength?: number): WindowSplitter =>
    createSplitter(itsTokenizer, { ...options, reader, pad: false, modelLength });
  const intensive = splitterOf("intensive", tokenizer, options.modelLength);
  const sketch = splitterOf("sketch", options.sketchTokenizer ?? tokenizer, options.sketchModelLength);

  /**
   * The logits of a window's own tokens.
   *
   *     padded on the right    a b c p p -100    gives a b c
   *     padded on the left     p p a b c -100    gives a b c
   */
  function unpad(logits: ArrayLike<number>, length: number): ArrayLike<number> {
    if (!isList(logits)) return logits;
    let width = logits.length;
    while (width > 0 && logits[width - 1] === TRAINER_FILLER && (paddingSide === "left" || width > length)) width--;
    if (width < length || (options.pad && width > intensive.maxLength)) {
      throw new QaError(
        "invalid-logits",
        phrase`There are ${width} logits for a window of ${length} tokens, which is padded to at most ${intensive.maxLength}. Give the ${option("maxLength")}, ${option("stride")} and tokenizer that the features were made with.`,
      );
    }
    const start = paddingSide === "left" ? width - length : 0;
    const end = start + length;
    return Array.isArray(logits) ? logits.slice(start, end) : (logits as Float32Array).subarray(start, end);
  }

  function find(context: string, windows: AnswerWindow[], outputs: readonly (SpanLogits | BeamOutput)[]): FoundAnswers {
    if (outputs.every((output) => "start_top_index" in output) && outputs.length > 0) {
      // Such a model gives positions and not logits, so the windows must stand where it saw them.
      const padded = windows.map(({ offset_mapping: mapping }) => {
        const padding = options.pad && paddingSide === "left" ? intensive.maxLength - mapping.length : 0;
        return { offset_mapping: [...new Array<null>(padding).fill(null), ...Array.from(mapping)] };
      });
      return findBeamAnswers(context, padded, outputs, spanOptions);
    }
    const logits = (outputs as readonly SpanLogits[]).map(({ start_logits: starts, end_logits: ends }, at) => {
      const length = windows[at]?.offset_mapping.length ?? 0;
      return { start_logits: unpad(starts, length), end_logits: unpad(ends, length) };
    });
    return findAnswers(tokenizer, context, windows, logits, { ...spanOptions, paddingSide });
  }

  function open(example: QaExample): OpenQuestion {
    const { id, question, context } = readExample(example);
    const windowsBy = (splitter: WindowSplitter): (InputColumns & AnswerWindow)[] => {
      const split = namingExample(id, () => splitter.split(question, context));
      return split.windows.map((window) => ({
        input_ids: window.input.ids,
        attention_mask: window.input.attentionMask,
        token_type_ids: window.input.typeIds,
        offset_mapping: offsetMapping(window, split.context),
      }));
    };
    const windows = windowsBy(intensive);
    return {
      windows,
      sketchWindows: () => windowsBy(sketch),
      answer: (outputs, sketchLogits) =>
        namingExample(id, () => ({
          id,
          ...verifyAnswer(find(context, windows, outputs), sketchLogits, verifyOptions),
        })),
    };
  }

  return { open };
}
