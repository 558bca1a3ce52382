import { IGNORED_LABEL } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { markedIds } from "../rows/marked-ids.js";
import type { QaWindow } from "../rows/qa-window.js";
import type { Sequence, TokenRange } from "../rows/sequence.js";
import type { TokenKind, ViewToken } from "./row-view.js";

// Decoding starts this far before a range, so that its first token keeps its space and its whole character.
const LEAD_IN = 4;

/** The tokens in a range of a sequence, each with its own share of the decoded text. */
export function viewTokens(
  tokenizer: Tokenizer,
  sequence: Sequence,
  { start, end }: TokenRange,
  qa?: QaWindow,
): ViewToken[] {
  const { specials, pictures } = markedIds(tokenizer);
  const from = Math.max(0, start - LEAD_IN);
  const texts = decodeEach(tokenizer, sequence.ids.subarray(from, end + LEAD_IN));
  return Array.from(sequence.ids.subarray(start, end), (id, index) => {
    const at = start + index;
    const label = sequence.labels?.[at];
    const text = texts[at - from];
    return {
      id,
      ...(label !== undefined && { label }),
      text: text ?? `<id ${id}>`,
      kind: text === undefined ? "odd" : ((qa && kindInWindow(qa, at)) ?? kindOf(sequence, at)),
      special: specials.has(id),
      ...(pictures.has(id) && { picture: true }),
      ...(sequence.flagged?.[at] && { flagged: true }),
    };
  });
}

function kindInWindow({ span, texts }: QaWindow, at: number): TokenKind | undefined {
  if (span && at >= span.first && at <= span.last) return "answer";
  return (["question", "context"] as const).find((kind) => texts && at >= texts[kind].start && at < texts[kind].end);
}

function kindOf({ ids, labels, attentionMask, hasClasses }: Sequence, at: number): TokenKind {
  const label = labels?.[at];
  if (attentionMask?.[at] === 0) return label === undefined || label === IGNORED_LABEL ? "padding" : "odd";
  if (label === undefined) return "plain";
  if (label === IGNORED_LABEL) return "masked";
  if (hasClasses) return "tagged";
  return label === ids[at] ? "trained" : "odd";
}

/** The text of each id, and undefined for one outside the vocabulary. */
function decodeEach(tokenizer: Tokenizer, ids: Int32Array): (string | undefined)[] {
  const texts: (string | undefined)[] = [];
  let decoder = tokenizer.createDecoder();
  function flush(): void {
    const rest = decoder.end();
    if (rest !== "") texts[texts.length - 1] += rest;
    decoder = tokenizer.createDecoder();
  }
  for (const id of ids) {
    const known = tokenizer.idToToken(id) !== undefined;
    if (!known) flush();
    texts.push(known ? decoder.push(id) : undefined);
  }
  flush();
  return texts;
}
