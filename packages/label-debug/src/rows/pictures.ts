// A model that sees gets a run of placeholder tokens for each picture, and the picture's features take their place.
import type { Tokenizer } from "@x/tokenizer-adapter";
import { type Columns, findColumn, isList } from "./columns.js";

// Only some families declare these tokens in their config, but the names tell: <|image_pad|>,
// <start_of_image>, <IMG_CONTEXT>, <|vision_start|>, <|patch|>, <row_1_col_2>.
const PICTURE_TOKEN =
  /(?<![a-z])(?:image|img|vision|video|patch|media_pad|tile_[xy]_separator|row_\d+_col_\d+)(?![a-z])/i;
const PICTURE_ROLE = /(?:image|boi|eoi)_token$/;

/** The ids of the special tokens that stand for a picture or frame one, and of those in `more`. */
export function findPictureIds(tokenizer: Tokenizer, more: readonly string[] = []): Set<number> {
  const { addedTokens, specialTokens, config } = tokenizer;
  const declared = Object.entries(config.namedTokens ?? {}).filter(([role]) => PICTURE_ROLE.test(role));
  const named = new Set([...more, ...declared.map(([, text]) => text)]);
  const tokens = addedTokens.filter(
    // Some fine-tunes pad with <|vision_pad|>.
    ({ id, text, special }) => named.has(text) || (special && id !== specialTokens.pad?.id && PICTURE_TOKEN.test(text)),
  );
  return new Set(tokens.map(({ id }) => id));
}

/** A name for each of a row's pictures; undefined where the row has no column for them. */
export function readPictureNames(row: Columns): string[] | undefined {
  const column = findColumn(row, "images", "image");
  if (column === undefined) return undefined;
  const value = row[column];
  return (Array.isArray(value) ? value : [value]).map(nameOf);
}

/** A picture is a path, a URL, bytes, an encoder's `{ source }`, or the `{ path, bytes }` of Python's `datasets`. */
function nameOf(picture: unknown): string {
  if (typeof picture === "string" && picture.startsWith("data:")) return "inline";
  if (typeof picture === "string") return picture.length > 200 ? `${picture.slice(0, 30)}…` : picture;
  if (isList(picture)) return `${picture.length} bytes`;
  if (typeof picture !== "object" || picture === null) return "a picture";
  const { source, path, bytes } = picture as Columns;
  // A table's bytes arrive in base 64.
  return nameOf(source ?? path ?? (typeof bytes === "string" ? "data:" : bytes));
}

/** Text that is the same for two rows just when their pictures are. */
export function pictureKey(row: Columns): string {
  const column = findColumn(row, "images", "image");
  const plain = (_: string, value: unknown): unknown => {
    if (value instanceof Uint8Array) return new TextDecoder("latin1").decode(value);
    return typeof value === "bigint" ? String(value) : value;
  };
  return column === undefined ? "" : JSON.stringify(row[column], plain);
}
