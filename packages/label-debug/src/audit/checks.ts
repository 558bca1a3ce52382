/** An error spoils training; a warning deserves a look. */
export type Severity = "error" | "warning";

interface Check {
  readonly severity: Severity;
  readonly problem: string;
  readonly cause: string;
  readonly fix: string;
  /** The warning becomes an error when most rows have it, and at least this many do. */
  readonly errorFrom?: number;
}

const CHECK_LIST = {
  "no-trained-tokens": {
    severity: "error",
    problem: "Nothing is trained.",
    cause: "The row was cut before its first answer, or the masking did not find the assistant's header.",
    fix: "Raise the maximum length or drop these rows, and check that the masking uses the model's own template.",
  },
  "prompt-trained": {
    severity: "error",
    problem: "A header, or text of the user, the system or a tool, is trained.",
    cause: "The mask was found by comparing the lengths of partial renders, or it treats a tool's result as an answer.",
    fix: "Make the labels with `tokenprep chat`. If you train on prompts on purpose, ignore this check.",
  },
  "prompt-not-served": {
    severity: "error",
    problem: "An answer is trained after a header that this template's prompt never ends with.",
    cause: "The whole conversation was rendered at once, and the template prints its history unlike its prompt.",
    fix: "Make the labels with `tokenprep chat`, which trains each turn after the prompt that a server gives for it.",
  },
  "stop-not-served": {
    severity: "error",
    problem: "An answer ends in a token that no last turn ends in, so a server will not stop there.",
    cause:
      "The template ends earlier turns with another token than the last, or EOS was put in its stop token's place.",
    fix: "Make the labels with `tokenprep chat`, which ends each turn as a last turn ends.",
  },
  "stop-untrained": {
    severity: "error",
    problem: "An answer is trained, but not its stop token, so the model will not learn to stop.",
    cause: "Padding was masked by id while the pad token is the stop token, or the masking looked for EOS instead.",
    fix: "Mask padding by position, and train the token that ends the template's turns.",
  },
  "answer-partly-masked": {
    severity: "error",
    problem: "An answer is trained, but some of its tokens are masked.",
    cause:
      "The prompt was measured on its own, where it has more tokens, or a token was masked by id wherever it stands.",
    fix: "Make the labels with `tokenprep chat`. If you mask parts of answers on purpose, ignore this check.",
  },
  "picture-trained": {
    severity: "error",
    problem: "A picture's placeholder tokens are trained.",
    cause: "The labels were copied from the ids, or the mask was made before the pictures were expanded.",
    fix: "Set the label of every picture token to -100.",
  },
  "picture-missing": {
    severity: "error",
    problem: "The row lists pictures but has no picture token, or has picture tokens but lists no picture.",
    cause: "The row was cut before its picture, or the template printed no placeholder.",
    fix: "Use the processor's own template, and drop a row whose picture does not fit.",
  },
  "picture-cut-off": {
    severity: "error",
    problem: "The row ends in the middle of a picture's tokens.",
    cause: "It was cut at the maximum length, so the model will get more picture features than there are places for.",
    fix: "Cut before the picture and leave it out of the row's list, or raise the maximum length.",
  },
  "double-bos": {
    severity: "error",
    problem: "The row starts with BOS twice.",
    cause: "The template prints BOS, and the tokenizer added another.",
    fix: "Tokenize the rendered text with add_special_tokens=False.",
  },
  "labels-shifted": {
    severity: "error",
    problem: "Labels differ from the ids at their positions.",
    cause: "The labels were shifted by one, which the model does by itself, or they belong to other ids.",
    fix: "Give each position its own id or -100.",
  },
  "length-mismatch": {
    severity: "error",
    problem: "The columns of the row differ in length.",
    cause: "One column was cut or padded without the others.",
    fix: "Cut and pad all of a row's columns together.",
  },
  "padding-trained": {
    severity: "error",
    problem: "Padding is trained.",
    cause: "The labels were copied from the ids after padding.",
    fix: "Set the label to -100 wherever the attention mask is 0.",
  },
  "id-out-of-range": {
    severity: "error",
    problem: "An id or a label is outside the vocabulary.",
    cause: "The ids come from another tokenizer, or from one that was given more tokens.",
    fix: "Audit and train with the tokenizer that made the ids.",
  },
  "answer-cut-off": {
    severity: "error",
    problem: "The row ends in the middle of a trained answer.",
    cause: "It was cut at the maximum length.",
    fix: "Cut after the last whole answer, or raise the maximum length.",
  },
  "span-out-of-range": {
    severity: "error",
    problem: "The answer's span lies outside the row, or on its padding.",
    cause: "The positions count characters, or tokens of the whole context, instead of this window's tokens.",
    fix: "Make the features with `tokenprep qa features`. A window without the answer must point at CLS.",
  },
  "span-backwards": {
    severity: "error",
    problem: "The answer's span ends before it starts.",
    cause: "The answer is empty or shorter than a token, or the two columns were swapped.",
    fix: "Let end_positions be the answer's last token, which is never before start_positions.",
  },
  "span-in-question": {
    severity: "error",
    problem: "The answer's span lies in the question or on a separator, not in the context.",
    cause: "The answer was looked up by offset without telling the question's tokens from the context's.",
    fix: "Look for the answer only among the context's tokens. If the context comes first, give the padding side as left.",
  },
  "exchange-in-answer": {
    severity: "warning",
    errorFrom: 3,
    problem: "A trained answer holds a user's header and then the assistant's, so later prompts may be trained.",
    cause: "Only the first prompt was masked, or the answer quotes a dialogue. With no stop token, the two look alike.",
    fix: "If these are real turns, mask each prompt. A template with a stop token leaves no such doubt.",
  },
  "no-turns": {
    severity: "warning",
    // A few rows may be odd, but where most have no turns, the tokenizer or the template is the wrong one.
    errorFrom: 1,
    problem: "The row has no assistant header of this template, so its turns cannot be checked.",
    cause: "The ids come from another tokenizer, or the text from another template.",
    fix: "Give the tokenizer and the template that made the file.",
  },
  duplicates: {
    severity: "warning",
    problem: "The row repeats an earlier one.",
    cause: "Sources overlap, or rows became alike when they were cut.",
    fix: "Remove the copies, unless they are meant to weigh more.",
  },
  "unknown-tokens": {
    severity: "warning",
    problem: "The row holds the unknown token.",
    cause: "The vocabulary cannot spell some of its characters.",
    fix: "Clean the text, or use a tokenizer that covers its script.",
  },
  "too-long": {
    severity: "warning",
    problem: "The row is longer than the model's maximum length.",
    cause: "No maximum length was applied.",
    fix: "Cut at turn boundaries now, or the trainer will cut anywhere.",
  },
  "pad-equals-eos": {
    severity: "warning",
    problem: "The tokenizer's pad token is its EOS token.",
    cause: "The model has no pad token of its own.",
    fix: "Use a collator that masks padding by position. One that masks by id also masks every EOS.",
  },
  "equal-sides": {
    severity: "warning",
    problem: "The chosen and the rejected answer are the same.",
    cause: "The pair is a copy, or the sides differ only after the cut.",
    fix: "Drop the pair: it teaches nothing.",
  },
} as const satisfies Record<string, Check>;

/** The name of one of the audit's checks. */
export type CheckName = keyof typeof CHECK_LIST;

export const CHECKS: Readonly<Record<CheckName, Check>> = CHECK_LIST;
export const CHECK_NAMES = Object.keys(CHECKS) as readonly CheckName[];

/** The checks that need a stop token, those that need to know where turns start, and those that need labels. */
export const STOP_CHECKS: readonly CheckName[] = ["stop-not-served", "stop-untrained", "answer-cut-off"];
export const TURN_CHECKS: readonly CheckName[] = [
  "prompt-trained",
  "prompt-not-served",
  "answer-partly-masked",
  "no-turns",
  ...STOP_CHECKS,
];
export const LABEL_CHECKS: readonly CheckName[] = [
  "no-trained-tokens",
  "labels-shifted",
  "padding-trained",
  ...TURN_CHECKS,
];

/** Notes a fault in the tokens from `start` up to `end`. */
export type Flag = (check: CheckName, start: number, end: number) => void;
