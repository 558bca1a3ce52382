// A GGUF file starts with a header of keys and values, which holds the vocabulary. The weights after it are never read.
import { gguf } from "@huggingface/gguf";
import { isProblem, phrase } from "@x/contracts";
import { invalidFile, joinBytes, type ReadRange } from "../../pretrained/tokenizer-files.js";

export interface GgufHeader {
  readonly metadata: Readonly<Record<string, unknown>>;
  /** The header alone, which is itself a GGUF file as far as a tokenizer cares. */
  readonly bytes: Uint8Array;
}

/** The lists whose strings must be exact to the byte. */
const STRING_LISTS = ["tokenizer.ggml.tokens", "tokenizer.ggml.merges"];

/** The parser takes only a URL. Its requests go to `readRange`, and never to this address. */
const PLACEHOLDER_URL = "https://gguf.invalid/";

export async function readGgufHeader(readRange: ReadRange): Promise<GgufHeader> {
  const chunks: Uint8Array[] = [];
  let readsPastEnd = 0;
  let readFailure: unknown;
  const cutShort = (): Error =>
    invalidFile("The file", "is cut short: its GGUF header is not whole. Download it again.");

  // The parser takes what lies past the end of a file for zeros, and it looks one range ahead.
  async function fetchRange(_: unknown, request?: RequestInit): Promise<Response> {
    const [start, last] = (new Headers(request?.headers).get("range")?.match(/\d+/g) ?? []).map(Number);
    if (readsPastEnd > 1) throw cutShort();
    const chunk = readsPastEnd > 0 ? new Uint8Array() : await readRange(start, last + 1).catch(fail);
    if (start + chunk.length <= last) readsPastEnd++;
    chunks.push(chunk);
    return new Response(chunk as BodyInit);
  }
  function fail(error: unknown): never {
    readFailure = error;
    throw error;
  }

  try {
    const { metadata, littleEndian, tensorInfoByteRange } = await gguf(PLACEHOLDER_URL, { fetch: fetchRange });
    if (metadata.version === 1) throw invalidFile("The file", "is GGUF version 1, which llama.cpp no longer reads.");
    const bytes = joinBytes(chunks).subarray(0, tensorInfoByteRange[1]);
    if (bytes.length < tensorInfoByteRange[1]) throw cutShort();
    const lists = STRING_LISTS.filter((key) => key in metadata).map((key) => [
      key,
      readStrings(bytes, key, littleEndian),
    ]);
    return { metadata: { ...metadata, ...Object.fromEntries(lists) }, bytes };
  } catch (cause) {
    if (cause === readFailure || isProblem(cause)) throw cause;
    throw invalidFile(
      "The file",
      phrase`has a damaged GGUF header (${(cause as Error).message}). Download it again.`,
      cause,
    );
  }
}

/**
 * Reads a list of strings again, because the parser drops U+FEFF from the start of each, and Llama and Gemma have such
 * tokens. The list follows its key, the types 9 (list) and 8 (string), and a count; each string follows its length.
 */
function readStrings(header: Uint8Array, key: string, littleEndian: boolean): string[] {
  const view = new DataView(header.buffer, header.byteOffset, header.length);
  const sizeAt = (at: number): number => view.getUint32(littleEndian ? at : at + 4, littleEndian);
  const name = new TextEncoder().encode(key);
  const isList = (at: number): boolean =>
    view.getUint32(at, littleEndian) === 9 && view.getUint32(at + 4, littleEndian) === 8;
  const isKey = (at: number): boolean =>
    name.every((byte, index) => header[at + index] === byte) && isList(at + name.length);
  let at = 0;
  do at = header.indexOf(name[0], at + 1);
  while (at >= 0 && !isKey(at));
  if (at < 0) throw new TypeError(`${key} is no list of strings`);

  const count = sizeAt(at + name.length + 8);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const strings: string[] = [];
  for (at += name.length + 16; strings.length < count; at += 8 + sizeAt(at)) {
    strings.push(decoder.decode(header.subarray(at + 8, at + 8 + sizeAt(at))));
  }
  return strings;
}
