import { checkList, toNumber } from "../arguments.js";
import type { TokenIds } from "../tokenizer.js";
import { check } from "../tokenizer-error.js";

/** Joins documents end to end and cuts them into blocks. It holds no more than one block at a time. */
export interface BlockCutter {
  /** Adds a document's ids, and returns the blocks that they complete. */
  push(ids: TokenIds): Int32Array[];
  /** The last block, which is short, if any ids are left. */
  end(): Int32Array[];
}

const LONGEST_BLOCK = 2 ** 24;

/**
 * Blocks of exactly `block` tokens, for pre-training. A document runs on into the next block, so no token is lost.
 *
 * @example
 * const cutter = createBlockCutter({ block: 2 });
 * cutter.push(Int32Array.of(7, 8, 9)); // [7, 8]
 * cutter.end(); // [9]
 */
export function createBlockCutter(options: { readonly block: number }): BlockCutter {
  const { block } = check.known(options, { block: true });
  const open = new Int32Array(check.count("block", block, 1, LONGEST_BLOCK));
  let used = 0;

  function close(): Int32Array {
    const ids = open.slice(0, used);
    used = 0;
    return ids;
  }

  function push(given: TokenIds): Int32Array[] {
    checkList("ids", given);
    const isPlain = ArrayBuffer.isView(given) && typeof given[0] === "number";
    const ids = isPlain ? (given as Int32Array) : Int32Array.from(given, (id) => check.count("id", toNumber(id), 0));
    const blocks: Int32Array[] = [];
    for (let at = 0; at < ids.length; ) {
      const part = ids.subarray(at, at + block - used);
      open.set(part, used);
      at += part.length;
      used += part.length;
      if (used === block) blocks.push(close());
    }
    return blocks;
  }

  return { push, end: () => (used === 0 ? [] : [close()]) };
}
