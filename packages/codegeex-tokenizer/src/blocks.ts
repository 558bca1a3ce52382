// From source code to what a model trains on. A sample is one file, or a prompt and its solution, with an EOS. Samples
// become blocks of one length in two ways: joined end to end, or each under a sliding window of its own, as CodeGeeX does.
import { IGNORED_LABEL, type LabelledTokens, type OptionNames } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { CodeTokenizerError, check } from "./code-error.js";

/** Options of `createBlockJoiner`. */
export interface BlockOptions {
  /** The number of tokens in a block. */
  readonly blockLength: number;
}

/** Options of `slideWindows`. */
export interface SlidingOptions extends BlockOptions {
  /** How many tokens each window starts after the one before. Default: 200, or `blockLength` if that is less. */
  readonly slidingStride?: number;
}

/** A row of a fixed length. EOS also fills it up, so only `labels` tell an EOS that is trained from one that is not. */
export interface CodeBlock extends LabelledTokens {
  /** 0 for the EOS ids that fill the block up, else 1. */
  readonly attentionMask: Uint8Array;
}

/** Joins files into blocks, and holds no more than one block at a time. */
export interface BlockJoiner {
  /** Adds what `encodeSample` gives, and returns the blocks that it completes. */
  pushSample(sample: LabelledTokens): CodeBlock[];
  /** The last block, padded, if any tokens are left. */
  end(): CodeBlock[];
}

type HasEos = { readonly eosTokenId: number } | Pick<Tokenizer, "specialTokens">;

const LONGEST_BLOCK = 2 ** 24;

/**
 * The ids of a prompt, its code and an EOS, with labels on all but the prompt. The two texts are tokenized apart, since
 * a model is given the prompt alone.
 *
 * @example
 * encodeSample(tokenizer, { prompt: "x =", code: " 1" }); // ids [87, 796, 352, EOS], labels [-100, -100, 352, EOS]
 */
export function encodeSample(
  tokenizer: Tokenizer,
  { prompt = "", code }: { readonly prompt?: string; readonly code: string },
): LabelledTokens {
  const [promptIds, codeIds] = [prompt, code].map(
    (text) => tokenizer.encode(text, { addSpecialTokens: false, specialTokensAsText: true }).ids,
  );
  const ids = new Int32Array(promptIds.length + codeIds.length + 1).fill(eosOf(tokenizer), -1);
  ids.set(promptIds);
  ids.set(codeIds, promptIds.length);
  return { ids, labels: ids.slice().fill(IGNORED_LABEL, 0, promptIds.length) };
}

const BLOCK_OPTIONS: OptionNames<BlockOptions> = { blockLength: true };

/**
 * Blocks of a fixed length for pre-training. A file runs on from one block into the next, so no token is lost.
 *
 * @example
 * createBlockJoiner(tokenizer, { blockLength: 2 }).pushSample(encodeSample(tokenizer, { code: "x = 1" }));
 * // ids [87, 796] and [352, EOS]
 */
export function createBlockJoiner(tokenizer: HasEos, options: BlockOptions): BlockJoiner {
  const { blockLength } = check.known(options, BLOCK_OPTIONS);
  const eos = eosOf(tokenizer);
  check.count("blockLength", blockLength, 1, LONGEST_BLOCK);
  const open = { ids: new Int32Array(blockLength), labels: new Int32Array(blockLength) };
  let used = 0;

  function close(): CodeBlock {
    const block = cutBlock(open, 0, used, blockLength, eos);
    used = 0;
    return block;
  }

  function pushSample({ ids, labels }: LabelledTokens): CodeBlock[] {
    const blocks: CodeBlock[] = [];
    for (let at = 0; at < ids.length; at++) {
      open.ids[used] = ids[at];
      open.labels[used++] = labels[at];
      if (used === blockLength) blocks.push(close());
    }
    return blocks;
  }

  return { pushSample, end: () => (used === 0 ? [] : [close()]) };
}

const SLIDING_OPTIONS: OptionNames<SlidingOptions> = { slidingStride: true, blockLength: true };

/**
 * One sample as blocks, by CodeGeeX's rule. A sample that fits is padded. Over a longer one a window slides, from where
 * it first holds a stride of code, and the last window ends at the EOS. The start of a long prompt is in none.
 *
 * @example
 * slideWindows(tokenizer, sample, { blockLength: 4, slidingStride: 2 });
 * // of 7 tokens: 0 to 3, 2 to 5, and 3 to 6
 */
export function slideWindows(tokenizer: HasEos, sample: LabelledTokens, options: SlidingOptions): CodeBlock[] {
  check.known(options, SLIDING_OPTIONS);
  const eos = eosOf(tokenizer);
  const length = check.count("blockLength", options.blockLength, 1, LONGEST_BLOCK);
  // A longer stride would step over tokens.
  const stride = check.count("slidingStride", options.slidingStride ?? Math.min(200, length), 1, length);
  const promptLength = sample.labels.findIndex((label) => label !== IGNORED_LABEL);
  const lastStart = Math.max(0, sample.ids.length - length);
  const starts: number[] = [];
  for (let start = Math.max(0, promptLength + stride - length); start < lastStart; start += stride) starts.push(start);
  starts.push(lastStart);
  return starts.map((start) => cutBlock(sample, start, Math.min(start + length, sample.ids.length), length, eos));
}

function cutBlock(tokens: LabelledTokens, start: number, end: number, length: number, eos: number): CodeBlock {
  const ids = new Int32Array(length).fill(eos, end - start);
  const labels = new Int32Array(length).fill(IGNORED_LABEL, end - start);
  ids.set(tokens.ids.subarray(start, end));
  labels.set(tokens.labels.subarray(start, end));
  return { ids, labels, attentionMask: new Uint8Array(length).fill(1, 0, end - start) };
}

function eosOf(tokenizer: HasEos): number {
  const eos = "eosTokenId" in tokenizer ? tokenizer.eosTokenId : tokenizer.specialTokens?.eos?.id;
  if (eos !== undefined) return eos;
  throw new CodeTokenizerError("no-eos", "The tokenizer has no EOS token to end a file with. Give it one.");
}
