import { option, phrase } from "@x/contracts";
import type { LayoutPart, Tokenizer } from "../tokenizer.js";
import { check, TokenizerError } from "../tokenizer-error.js";

/** Which text of a pair gives up tokens. */
export type TruncationStrategy = "longestFirst" | "onlyFirst" | "onlySecond";

/** How an input that is too long is cut. */
export interface TruncationOptions {
  /** The most tokens in an input, special tokens included. Default, where something is cut: the model's. */
  readonly maxLength?: number;
  /** Default: `"longestFirst"`. */
  readonly truncation?: TruncationStrategy;
  /** The end that is cut off. Default: the tokenizer's. */
  readonly truncationSide?: "left" | "right";
  /** Add the tokens that the model expects around the texts. Default: true. */
  readonly addSpecialTokens?: boolean;
}

/** How an input that is too long is split into windows. */
export interface WindowOptions extends TruncationOptions {
  /** How many tokens each window shares with the one before. Default: 0. */
  readonly stride?: number;
}

/** The tokens `start` to `end` of one text. */
export interface TokenRange {
  readonly start: number;
  readonly end: number;
}

/** Windows repeat tokens, so a wide stride or two long texts can ask for more memory than there is. */
const MAX_WINDOWED_TOKENS = 2 ** 27;

const STRATEGIES: readonly TruncationStrategy[] = ["longestFirst", "onlyFirst", "onlySecond"];

/** The parts of the model's input for one text or for two. */
export function layoutParts(tokenizer: Tokenizer, texts: number, options: TruncationOptions): readonly LayoutPart[] {
  const parts = texts === 2 ? tokenizer.layout.pair : tokenizer.layout.single;
  return options.addSpecialTokens === false ? parts.filter((part) => part.kind === "sequence") : parts;
}

/** The range of each text that one input keeps. Nothing is cut unless `maxLength` or `truncation` asks for it. */
export function planTruncation(tokenizer: Tokenizer, lengths: number[], options: TruncationOptions): TokenRange[] {
  const cuts = options.maxLength !== undefined || options.truncation !== undefined;
  const rooms = cuts ? shareRoom(tokenizer, lengths, options) : lengths;
  const fromEnd = keepsEnd(tokenizer, options);
  return lengths.map((length, text) => rangeAt(0, rooms[text], length, fromEnd));
}

/** For each window, the range of each text that it holds. Window k starts at k × (room − stride). */
export function planWindows(tokenizer: Tokenizer, lengths: number[], options: WindowOptions): TokenRange[][] {
  const stride = check.count("stride", options.stride ?? 0, 0);
  const rooms = shareRoom(tokenizer, lengths, options);
  const fromEnd = keepsEnd(tokenizer, options);
  // Most inputs fit, and this spares them the lists below.
  if (rooms === lengths) return [lengths.map((end) => ({ start: 0, end }))];
  const counts = lengths.map((length, text) => countWindows(length, rooms[text], stride));
  const windows = counts[0] * (counts[1] ?? 1);
  if (windows > 1 && windows * (rooms[0] + (rooms[1] ?? 0)) > MAX_WINDOWED_TOKENS) {
    throw new TokenizerError(
      "limit-exceeded",
      phrase`${windows} windows would hold more than ${MAX_WINDOWED_TOKENS} tokens. Lower ${option("stride")}, or split the text.`,
    );
  }
  const [firsts, seconds] = counts.map((count, text) => {
    const ranges: TokenRange[] = [];
    for (let k = 0; k < count; k++)
      ranges.push(rangeAt(k * Math.max(0, rooms[text] - stride), rooms[text], lengths[text], fromEnd));
    return ranges;
  });
  if (!seconds) return firsts.map((first) => [first]);

  // Python's order when both texts overflow: the first text's opening goes with the second's later windows last.
  const plan = [[firsts[0], seconds[0]]];
  for (const first of firsts.slice(1)) for (const second of seconds) plan.push([first, second]);
  for (const second of seconds.slice(1)) plan.push([firsts[0], second]);
  return plan;
}

function keepsEnd({ config }: Tokenizer, { truncationSide }: TruncationOptions): boolean {
  const side = truncationSide ?? config.truncationSide;
  return check.choice("truncationSide", side, ["left", "right"]) === "left";
}

function rangeAt(skipped: number, room: number, length: number, fromEnd: boolean): TokenRange {
  const end = Math.min(skipped + room, length);
  return fromEnd ? { start: length - end, end: length - skipped } : { start: skipped, end };
}

function countWindows(length: number, room: number, stride: number): number {
  if (length <= room) return 1;
  if (room > stride) return 1 + Math.ceil((length - room) / (room - stride));
  throw new TokenizerError(
    "window-too-small",
    phrase`A window has room for ${room} of a text's ${length} tokens, and a stride of ${stride} would never advance. Lower ${option("stride")} to under ${room}, or raise ${option("maxLength")}.`,
  );
}

/** How many tokens of each text fit in one input. */
function shareRoom(tokenizer: Tokenizer, lengths: number[], options: TruncationOptions): number[] {
  const strategy = check.choice("truncation", options.truncation ?? "longestFirst", STRATEGIES);
  const limit = options.maxLength ?? tokenizer.config.maxLength;
  if (limit === undefined)
    throw new TokenizerError("invalid-option", phrase`The model states no length. Give ${option("maxLength")}.`);
  const maxLength = check.count("maxLength", limit, 1);
  if (strategy === "onlySecond" && lengths.length < 2) {
    throw new TokenizerError("invalid-option", phrase`${option("truncation", "onlySecond")} needs a pair of texts.`);
  }
  let specials = 0;
  for (const part of layoutParts(tokenizer, lengths.length, options)) if (part.kind === "token") specials++;
  const room = maxLength - specials;
  const first = lengths[0];
  const second = lengths[1] ?? 0;
  if (first + second <= room) return lengths;

  let rooms = [room - second, second];
  if (strategy === "onlySecond") rooms = [first, room - first];
  if (strategy === "longestFirst") {
    const shorter = Math.min(first, second, Math.floor(room / 2));
    rooms = first > second ? [room - shorter, shorter] : [shorter, room - shorter];
  }
  if (room > 0 && lengths.every((length, text) => rooms[text] >= Math.min(length, 1))) return rooms;
  const kept = { longestFirst: 0, onlyFirst: second, onlySecond: first }[strategy];
  const rest =
    kept > 0
      ? phrase` and the other text's ${kept}. Raise ${option("maxLength")}, or shorten that text.`
      : phrase`. Raise ${option("maxLength")}.`;
  throw new TokenizerError(
    "window-too-small",
    phrase`${option("maxLength")} ${maxLength} leaves no room for the text to cut, after ${specials} special tokens${rest}`,
  );
}
