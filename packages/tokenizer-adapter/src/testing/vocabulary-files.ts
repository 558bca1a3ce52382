// Writes small GGUF, SentencePiece and tiktoken files for tests.

type GgufValue = string | number | boolean | readonly string[] | readonly number[];

/** A GGUF file with this header and no tensors. A list of scores is written as floats, and any other number as an int32. */
export function ggufFile(metadata: Readonly<Record<string, GgufValue>>): Buffer {
  const int = (value: number): Buffer => Buffer.from(Int32Array.of(value).buffer);
  const size = (value: number): Buffer => Buffer.concat([int(value), int(0)]);
  const text = (value: string): Buffer => Buffer.concat([size(Buffer.byteLength(value)), Buffer.from(value)]);
  function typed(key: string, value: GgufValue): [type: number, bytes: Buffer] {
    if (typeof value === "string") return [8, text(value)];
    if (typeof value === "boolean") return [7, Buffer.of(Number(value))];
    if (typeof value === "number")
      return key.endsWith("scores") ? [6, Buffer.from(Float32Array.of(value).buffer)] : [5, int(value)];
    const items = value.map((item) => typed(key, item));
    return [9, Buffer.concat([int(items[0][0]), size(items.length), ...items.map(([, bytes]) => bytes)])];
  }
  const entries = Object.entries(metadata).map(([key, value]) => {
    const [type, bytes] = typed(key, value);
    return Buffer.concat([text(key), int(type), bytes]);
  });
  return Buffer.concat([Buffer.from("GGUF"), int(3), size(0), size(entries.length), ...entries]);
}

const PIECES: readonly string[] = ["<unk>", "<s>", "</s>", "▁", "a", "b", "ab", "▁ab", "\ufeffa"];
const TYPES: readonly number[] = [2, 3, 3, 1, 1, 1, 1, 1, 1];

/** The header of a Llama whose only word is `ab`, with the id 7. */
export const TINY_LLAMA: Readonly<Record<string, GgufValue>> = {
  "general.architecture": "llama",
  "llama.context_length": 64,
  "tokenizer.ggml.model": "llama",
  "tokenizer.ggml.tokens": PIECES,
  "tokenizer.ggml.scores": PIECES.map((_, id) => -id),
  "tokenizer.ggml.token_type": TYPES,
  "tokenizer.chat_template": "{{ 1 }}",
};

/** The same vocabulary as a SentencePiece BPE model. Each field is shorter than 128 bytes. */
export function sentencePieceFile(rules: Buffer = Buffer.of()): Buffer {
  const field = (number: number, ...parts: Buffer[]): Buffer =>
    Buffer.concat([Buffer.of(8 * number + 2, Buffer.concat(parts).length), ...parts]);
  const pieces = PIECES.map((piece, id) =>
    field(
      1,
      field(1, Buffer.from(piece)),
      Buffer.of(0x15),
      Buffer.from(Float32Array.of(-id).buffer),
      Buffer.of(0x18, TYPES[id]),
    ),
  );
  return Buffer.concat([
    ...pieces,
    field(2, Buffer.of(0x18, 2)),
    field(3, field(1, Buffer.from("identity")), field(2, rules)),
  ]);
}

/** A tiktoken file with every byte, and then these tokens at these ranks. */
export function tiktokenFile(ranks: Readonly<Record<string, number>>): Buffer {
  const bytes = Array.from({ length: 256 }, (_, byte) => `${Buffer.of(byte).toString("base64")} ${byte}\n`);
  return Buffer.from([...bytes, ...Object.entries(ranks).map(([token, rank]) => `${btoa(token)} ${rank}\n`)].join(""));
}
