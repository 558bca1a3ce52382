// Where a row's pictures stand.
//
// While a row is read, a picture is a slot in its turn's text, so that it moves with the text when turns are split,
// joined or put in order. A part with its own picture leaves a numbered slot. `<image>`, and a part with no source, is
// a slot for the next picture of the row's column. At the end, `placePictures` takes the slots out:
//
//     "<image>Which?" and images: ["a.png"]   gives   { content: "Which?", images: [{ source: "a.png", at: 0 }] }
import { isJsonArray, type JsonValue, option, phrase } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Conversation, Message, MessageImage } from "../../conversation.js";
import { IMAGE_MARKER, mediaTypeOfBase64 } from "../../pictures/picture-data.js";
import { describe, invalidRow, unsupported } from "../describe.js";
import { allMessages, mapMessageLists } from "../message-lists.js";
import { parseIfJson, readOptionalText } from "./cells.js";
import { IMAGE_COLUMNS } from "./columns.js";
import { type Fields, isBlank, isEmpty, isRecord, peekField, plainName } from "./fields.js";
import { adoptMarkers } from "./picture-markers.js";
import { asData, type Reading } from "./reading.js";

type Picture = Omit<MessageImage, "at">;

/** Unicode sets U+FDD0 and U+FDD1 aside for a program's own use. */
const SLOT = /<image>|\uFDD0(\d+)\uFDD1/g;
const MAX_PICTURES = 4096;

const BASE64_KEYS = ["bytes", "base64", "data", "file_data"];
const ADDRESS_KEYS = ["url", "path", "uri", "file_uri"];
const WRAPPER_KEYS = ["image_url", "image", "source", "s3_location", "file"];

/** Reads a part that holds a picture, in any vendor's shape, and gives its slot. */
export function pictureSlot(part: Fields, what: string, reading: Reading): string {
  return slotOf(readPictureFields(part, what, reading, 0), what, reading);
}

/** The slots of a list of pictures that a turn holds beside its text. */
export function pictureSlots(value: JsonValue | undefined, what: string, reading: Reading): string[] {
  return readPictures(value, what, reading).map((picture) => slotOf(picture, what, reading));
}

function slotOf(picture: Partial<Picture>, what: string, reading: Reading): string {
  const { source } = picture;
  reading.hasPictureParts = true;
  if (source === undefined) return IMAGE_MARKER;
  // Both sides of a pair may repeat the prompt, and are only seen to agree if one picture has one slot.
  let at = reading.pictures.findIndex((known) => known.detail === picture.detail && isSame(known.source, source));
  if (at < 0) at = reading.pictures.push({ ...picture, source }) - 1;
  if (at >= MAX_PICTURES) throw new ChatError("limit-exceeded", phrase`${what} passes ${MAX_PICTURES} pictures a row`);
  return `\uFDD0${at}\uFDD1`;
}

function isSame(a: Picture["source"], b: Picture["source"]): boolean {
  if (typeof a === "string" || typeof b === "string") return a === b;
  return a.length === b.length && a.every((byte, at) => byte === b[at]);
}

function readPictures(value: JsonValue | undefined, what: string, reading: Reading): Picture[] {
  const given = parseIfJson(value);
  if (isEmpty(given)) return [];
  return (isJsonArray(given) ? given : [given]).map((item) => {
    const { source, ...details } = readPicture(item, what, reading, 0);
    if (source === undefined) throw invalidRow(phrase`a picture of ${what} has no path, URL or bytes`);
    return { source, ...details };
  });
}

function readPicture(given: JsonValue | undefined, what: string, reading: Reading, depth: number): Partial<Picture> {
  const value: unknown = asData(given);
  if (ArrayBuffer.isView(value)) return { source: new Uint8Array(value.buffer, value.byteOffset, value.byteLength) };
  if (value instanceof ArrayBuffer) return { source: new Uint8Array(value) };
  if (value === undefined || value === null || value === "") return {};
  if (typeof value === "string") {
    const mediaType = mediaTypeOfBase64(value);
    return { source: mediaType ? `data:${mediaType};base64,${value}` : value };
  }
  if (isRecord(given) && depth < 4)
    return readPictureFields(reading.open(given, what, "a picture"), what, reading, depth);
  throw invalidRow(phrase`a picture of ${what} must be a path, a URL or bytes, but is ${describe(given)}`);
}

function readPictureFields(fields: Fields, what: string, reading: Reading, depth: number): Partial<Picture> {
  fields.take("type");
  fields.take("source_type");
  const format = readOptionalText(fields.take("format"), what);
  const mediaType =
    readOptionalText(fields.takeFirst(["media_type", "mime_type"]), what) ?? (format && `image/${format}`);
  if (mediaType && !mediaType.startsWith("image")) throw unsupportedMedia(what, mediaType);
  const detail = readOptionalText(fields.take("detail"), what);
  const data = fields.takeFirst(BASE64_KEYS);
  // Beside its bytes, `datasets` keeps the name of the file that they came from.
  const address = fields.takeFirst(ADDRESS_KEYS);
  const held = data ?? address ?? fields.takeFirst(WRAPPER_KEYS);
  if (held === undefined && fields.find(["file_id"])) {
    throw unsupported(phrase`${what} has a picture that only its vendor can find by "file_id". Give its path or bytes`);
  }
  if (held === undefined) fields.take("index");
  const picture = readPicture(held, what, reading, depth + 1);
  // Google's SDK writes the alphabet of base 64 that is safe in URLs.
  const isBare = typeof data === "string" && picture.source === data && !/^\w+:/.test(data);
  const source = isBare
    ? `data:${mediaType ?? "image/*"};base64,${data.replaceAll("-", "+").replaceAll("_", "/")}`
    : picture.source;
  if (typeof source === "string" && /^data:(?:audio|video|text|application\/pdf)/.test(source)) {
    throw unsupportedMedia(what, source.slice("data:".length).split(/[;,]/, 1)[0]);
  }
  return { ...picture, source, ...(mediaType && { mediaType }), ...(detail && { detail }) };
}

export function unsupportedMedia(what: string, kind: string): ChatError {
  return unsupported(
    phrase`${what} holds ${describe(kind)}. Only text and pictures can be read, and an answer must not be trained without what it is about`,
  );
}

/** A row's columns, as far as its media depend on them. */
interface MediaColumns {
  readonly row: Fields;
  /** The row with its ignored columns too. */
  readonly withIgnored: Fields;
  readonly keep?: readonly string[];
  /** Whether unread columns go on with the row, as when it is only converted. */
  readonly passesColumns: boolean;
}

/** Places a row's pictures, and refuses its videos and sounds. */
export function addMedia(conversation: Conversation, columns: MediaColumns, reading: Reading): Conversation {
  const { row, withIgnored, keep = [], passesColumns } = columns;
  if (withIgnored.isAllTaken && !reading.hasPictureParts && reading.prompt === undefined) return conversation;
  if (passesColumns) {
    // A column that nothing in the text points to loses nothing by passing on as it is.
    if (!reading.hasPictureParts && !hasMarker(conversation, IMAGE_MARKER)) return conversation;
  } else {
    const isSetAside = (name: string): boolean => row.peek(name) === undefined || keep.map(plainName).includes(name);
    refuseOtherMedia(conversation, withIgnored, isSetAside);
  }
  const placed = placePictures(
    conversation,
    row,
    IMAGE_COLUMNS.some((name) => !isEmpty(withIgnored.peek(name))),
    reading,
  );
  if (!passesColumns) refuseStrayPictures(placed, row);
  return placed;
}

const PICTURE_FILE = /^data:image\/|\.(?:png|jpe?g|webp|gif|bmp|tiff?)$/i;

/** A marker in the text, and a picture in a column that nothing reads, can only be meant for each other. */
function refuseStrayPictures(conversation: Conversation, row: Fields): void {
  if (row.isAllTaken || !hasMarker(conversation, IMAGE_MARKER)) return;
  function holdsPicture(value: JsonValue | undefined): boolean {
    if (typeof value === "string") return PICTURE_FILE.test(value) || mediaTypeOfBase64(value) !== undefined;
    if (isJsonArray(value)) return value.some(holdsPicture);
    return isRecord(value) && [...BASE64_KEYS, ...ADDRESS_KEYS].some((key) => holdsPicture(peekField(value, key)));
  }
  const [key] = row.rest().find(([, value]) => holdsPicture(parseIfJson(value))) ?? [];
  if (key === undefined) return;
  const remedy = phrase`Use ${option("columns", { [key]: "images" })}, or ${option("ignore", key)} if the marker is only text`;
  throw invalidRow(phrase`the text has ${IMAGE_MARKER}, but the picture in ${describe(key)} is not read. ${remedy}`);
}

/** Gives each turn its `images`. `isIgnored` says that the row has pictures in a column that was set aside. */
function placePictures(conversation: Conversation, row: Fields, isIgnored: boolean, reading: Reading): Conversation {
  const columns = IMAGE_COLUMNS.filter((name) => row.peek(name) !== undefined);
  if (columns.length === 0 && !reading.hasPictureParts && !isIgnored) return conversation;
  const column = columns.find((name) => !isEmpty(row.peek(name))) ?? columns[0];
  const key = column && row.keyOf(column);
  const listed = column ? readPictures(row.take(column), `"${key}"`, reading) : [];
  let markers = 0;

  function place(message: Message): Message {
    if (message.reasoning?.includes("\uFDD0")) throw unsupported("a picture stands inside an answer's reasoning");
    const images: MessageImage[] = [];
    let removed = 0;
    const content = message.content.replace(SLOT, (slot, number: string | undefined, at: number) => {
      const picture = number === undefined ? listed[markers++] : reading.pictures[Number(number)];
      if (!picture) return slot;
      images.push({ ...picture, at: at - removed });
      removed += slot.length;
      return "";
    });
    return images.length > 0 ? { ...message, content, images } : message;
  }

  const hasPictures = listed.length > 0 || reading.pictures.length > 0;
  const marked = hasPictures ? adoptMarkers(conversation, listed.length, reading) : conversation;
  const placed = mapMessageLists(marked, (messages) => messages.map(place));
  const isCopy =
    markers === 0 && listed.every(({ source }) => reading.pictures.some((own) => isSame(own.source, source)));
  if (markers === listed.length || isCopy) return placed;
  const files = listed
    .flatMap(({ source }) =>
      typeof source === "string" && !source.startsWith("data:") ? [JSON.stringify(source.slice(-200))] : [],
    )
    .slice(0, 3);
  const counts = phrase`the row has ${markers} ${IMAGE_MARKER} markers for ${listed.length} pictures${files.length > 0 ? ` (${files.join(", ")})` : ""}`;
  if (markers > 0 || !key) throw invalidRow(phrase`${counts}. Give one picture for each marker, in "images"`);
  const remedy = phrase`Put a marker where each stands, as ${option("prompt")} can, or use ${option("ignore", key)} if the text is not about them`;
  throw invalidRow(phrase`${counts}. ${remedy}`);
}

function hasMarker(conversation: Conversation, marker: string): boolean {
  return allMessages(conversation).some(({ content }) => content.includes(marker));
}

const OTHER_MEDIA = [
  { columns: ["videos", "video"], marker: "<video>" },
  { columns: ["audios", "audio"], marker: "<audio>" },
];

/** Refuses a row with a video or a sound. A column that the user has set aside only counts if the text points to it. */
function refuseOtherMedia(conversation: Conversation, row: Fields, isSetAside: (key: string) => boolean): void {
  for (const { columns, marker } of OTHER_MEDIA) {
    const column = columns.find((name) => !isBlank(row.peek(name)) && !isEmpty(parseIfJson(row.peek(name))));
    if (column === undefined) continue;
    if (hasMarker(conversation, marker) || !isSetAside(column)) throw unsupportedMedia("the row", column);
  }
}
