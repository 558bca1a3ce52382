import { checkCount } from "./code-error.js";
import type { CodeTokenizer } from "./code-tokenizer.js";

/** Options of `createBlockJoiner`. */
export interface BlockOptions {
  /** The number of tokens in a block. */
  readonly blockLength: number;
}

/** A stretch of joined files. */
export interface CodeBlock {
  readonly ids: Int32Array;
  /** 0 for the EOS ids that fill up the last block, else 1. */
  readonly attentionMask: Uint8Array;
}

/** Joins files into blocks, and holds no more than one block at a time. */
export interface BlockJoiner {
  /** Adds a file's ids and an EOS, and returns the blocks that they complete. */
  push(ids: ArrayLike<number>): CodeBlock[];
  /** The last block, padded, if any tokens are left. */
  end(): CodeBlock[];
}

const LONGEST_BLOCK = 2 ** 24;

/**
 * Blocks of a fixed length for pre-training. A file runs on from one block into the next, so no token is lost.
 *
 * @example
 * createBlockJoiner(tokenizer, { blockLength: 2 }).push([7, 8, 9]); // ids [7, 8] and [9, EOS]
 */
export function createBlockJoiner({ eosTokenId }: CodeTokenizer, { blockLength }: BlockOptions): BlockJoiner {
  const open = new Int32Array(checkCount("blockLength", blockLength, 1, LONGEST_BLOCK));
  let used = 0;

  function close(): CodeBlock {
    const block = {
      ids: open.slice().fill(eosTokenId, used),
      attentionMask: new Uint8Array(blockLength).fill(1, 0, used),
    };
    used = 0;
    return block;
  }

  function push(ids: ArrayLike<number>): CodeBlock[] {
    const blocks: CodeBlock[] = [];
    for (let at = 0; at <= ids.length; at++) {
      open[used++] = at < ids.length ? ids[at] : eosTokenId;
      if (used === blockLength) blocks.push(close());
    }
    return blocks;
  }

  return { push, end: () => (used === 0 ? [] : [close()]) };
}
