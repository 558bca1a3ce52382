// A SentencePiece `.model` file is a protocol buffer: the pieces with their scores and types, the trainer's settings and
// the normalizer's. It becomes the files of a model's folder, with the engine's own SentencePiece stages.
import { phrase, quote } from "@x/contracts";
import { readRoleTexts, readSettings, type Settings, spellToken } from "../pretrained/read-settings.js";
import { metaspaceStage, sentencePieceDecoder } from "../pretrained/stages.js";
import { classDefaults, classStem, isAmong } from "../pretrained/tokenizer-classes.js";
import { invalidFile, type JsonObject, type TokenizerFiles } from "../pretrained/tokenizer-files.js";
import { TokenizerError } from "../tokenizer-error.js";
import { addedToken, frameTexts, hasRunOfZeros, LOST_BYTES, PIECE_TYPES, toBase64 } from "./conversion.js";

/** The field numbers of `sentencepiece_model.proto` that decide ids. */
const MODEL = { piece: 1, trainer: 2, normalizer: 3 };
const PIECE = { text: 1, score: 2, type: 3 };
const TRAINER = { algorithm: 3, spaceAsSuffix: 24, byteFallback: 35, bos: 41, eos: 42, pad: 43 };
const NORMALIZER = { rules: 2, addsPrefix: 3, tidiesSpaces: 4, marksSpaces: 5 };
const ALGORITHMS = [undefined, "unigram", "bpe", "word", "char"];

/** The classes whose ids are the file's own. Others, such as XLM-RoBERTa's, renumber them. */
const PLAIN_CLASSES = "Llama Gemma T5 MT5";
const DEFAULT_T5_EXTRA_IDS = 100;

const utf8: TextDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** `files` are those beside it in a model's folder, if any. They add tokens, and say which go around a text. */
export function convertSentencePiece(bytes: Uint8Array, files: TokenizerFiles): TokenizerFiles {
  const { pieces, scores, types, trainer, normalizer } = readModel(bytes);
  const settings = readSettings(files, undefined, []);
  const { values, config } = settings;
  const stem = classStem(config.tokenizerClass);
  if (stem !== "" && !isAmong(stem, PLAIN_CLASSES)) {
    const message = phrase`${quote(config.tokenizerClass)} may renumber SentencePiece's ids. Give the model's tokenizer.json or, for SentencePiece's own ids, the .model file itself.`;
    throw new TokenizerError("unsupported-tokenizer", message);
  }

  const controlAt = (field: number, usual: number): string | undefined => {
    const id = trainer.number(field, usual);
    return types[id] === PIECE_TYPES.control ? pieces[id] : undefined;
  };
  const unknownId = types.indexOf(PIECE_TYPES.unknown);
  const roles = readRoleTexts(values, {
    bos: controlAt(TRAINER.bos, 1),
    eos: controlAt(TRAINER.eos, 2),
    pad: controlAt(TRAINER.pad, -1),
    unk: pieces[unknownId],
    ...classDefaults(config.tokenizerClass).roles,
  });
  const isT5 = stem.endsWith("T5");
  const around = (role: "bos" | "eos", usual: boolean): string | undefined =>
    (values[`add_${role}_token`] ?? usual) === true ? roles[role] : undefined;
  const controls = pieces.filter((_, id) => types[id] === PIECE_TYPES.control || id === unknownId);

  const addsPrefix = normalizer.flag(NORMALIZER.addsPrefix, true) && values.add_prefix_space !== false;
  // With `legacy: false`, only the start of the text gets the prefix, and not each stretch after a special token.
  const prefixesOnce = addsPrefix && values.legacy === false;
  const rules = normalizer.bytes(NORMALIZER.rules);
  const json = {
    added_tokens: [...controls.map((text) => addedToken(text, true)), ...listedTokens(settings, pieces, stem)],
    normalizer: {
      type: "SentencePiece",
      precompiled_charsmap: toBase64(rules),
      user_defined_symbols: pieces.filter((_, id) => types[id] === PIECE_TYPES.userDefined),
      add_dummy_prefix: addsPrefix && !prefixesOnce,
      remove_extra_whitespaces: normalizer.flag(NORMALIZER.tidiesSpaces, true),
      escape_whitespaces: normalizer.flag(NORMALIZER.marksSpaces, true),
      treat_whitespace_as_suffix: trainer.flag(TRAINER.spaceAsSuffix, false),
    },
    pre_tokenizer: prefixesOnce ? metaspaceStage("first") : null,
    model: {
      type: "SentencePiece",
      algorithm: ALGORITHMS[trainer.number(TRAINER.algorithm, 1)],
      byte_fallback: trainer.flag(TRAINER.byteFallback, false),
      unk_id: unknownId < 0 ? null : unknownId,
      ...{ pieces, scores, types },
    },
    post_processor: frameTexts(pieces, around("bos", stem !== "" && !isT5), around("eos", isT5)),
    decoder: sentencePieceDecoder(addsPrefix && !trainer.flag(TRAINER.spaceAsSuffix, false)),
  };
  const named = Object.fromEntries(Object.entries(roles).map(([role, text]) => [`${role}_token`, text]));
  return { ...files, "tokenizer.json": json, "tokenizer_config.json": { ...values, ...named } };
}

/** The tokens that the folder adds. T5's sentinels follow the pieces, counting down. */
function listedTokens(
  { values, listedTokens: listed }: Settings,
  pieces: readonly string[],
  stem: string,
): JsonObject[] {
  if (listed.some(({ id }) => id >= pieces.length) || !stem.endsWith("T5")) return listed.map(spellToken);
  const count = Math.min(Number(values.extra_ids ?? DEFAULT_T5_EXTRA_IDS), pieces.length);
  return Array.from({ length: count }, (_, at) => addedToken(`<extra_id_${count - 1 - at}>`, true));
}

interface Model {
  readonly pieces: string[];
  readonly scores: number[];
  readonly types: number[];
  readonly trainer: Message;
  readonly normalizer: Message;
}

function readModel(bytes: Uint8Array): Model {
  try {
    // Half of a file may be its table of rules, in which zeros would parse, and mean that there is no rule.
    if (hasRunOfZeros(bytes, LOST_BYTES)) throw new RangeError("a part is all zeros");
    const model = new Message(new DataView(bytes.buffer, bytes.byteOffset, bytes.length)).read(0, bytes.length);
    const [pieces, scores, types]: [string[], number[], number[]] = [[], [], []];
    model.forEach(MODEL.piece, (piece) => {
      pieces.push(utf8.decode(piece.bytes(PIECE.text)));
      scores.push(piece.number(PIECE.score, 0));
      types.push(piece.number(PIECE.type, PIECE_TYPES.normal));
    });
    // These come last, so a file that was cut between two pieces lacks them.
    const [trainer, normalizer] = [model.message(MODEL.trainer), model.message(MODEL.normalizer)];
    if (pieces.length === 0 || !trainer || !normalizer) throw new RangeError("a part is missing");
    return { pieces, scores, types, trainer, normalizer };
  } catch (cause) {
    throw invalidFile("The file", "is cut short, damaged, or no SentencePiece model. Download it again.", cause);
  }
}

/**
 * One message of a protocol buffer: a run of fields, each a number and a wire type in one varint, and then its value.
 *
 * @example
 * // 0a 01 61 | 18 04   is field 1 with the one byte "a", then field 3 with the number 4.
 */
class Message {
  /** For each field: its number, its value or else where its bytes start, and where those end or else -1. */
  private fields: number[] = [];
  private at = 0;
  private end = 0;

  constructor(private readonly view: DataView) {}

  read(start: number, end: number): this {
    this.fields = [];
    this.end = end;
    for (this.at = start; this.at < end; ) {
      const tag = this.varint();
      const field = tag >>> 3;
      const wireType = tag & 7;
      if (field === 0) throw new RangeError("a field has no number");
      if (wireType === 0) this.fields.push(field, this.varint(), -1);
      else if (wireType === 1) this.take(8);
      else if (wireType === 2) this.fields.push(field, this.take(this.varint()), this.at);
      else if (wireType === 5) this.fields.push(field, this.view.getFloat32(this.take(4), true), -1);
      else throw new RangeError("a field has an unknown wire type");
    }
    return this;
  }

  /** A file has a message for each piece, so one object stands for each in turn. */
  forEach(field: number, visit: (message: Message) => void): void {
    const { fields } = this;
    const message = new Message(this.view);
    for (let at = 0; at < fields.length; at += 3) {
      if (fields[at] === field && fields[at + 2] >= 0) visit(message.read(fields[at + 1], fields[at + 2]));
    }
  }

  /** A message that is given several times has the fields of all, and the later ones hold. */
  message(field: number): Message | undefined {
    const whole = new Message(this.view);
    this.forEach(field, (part) => {
      for (const number of part.fields) whole.fields.push(number);
    });
    return this.last(field) < 0 ? undefined : whole;
  }

  number(field: number, fallback: number): number {
    const at = this.last(field);
    return at >= 0 && this.fields[at + 2] < 0 ? this.fields[at + 1] : fallback;
  }

  flag(field: number, fallback: boolean): boolean {
    return this.number(field, Number(fallback)) !== 0;
  }

  bytes(field: number): Uint8Array {
    const { fields, view } = this;
    const at = this.last(field);
    if (at < 0 || fields[at + 2] < 0) return new Uint8Array();
    return new Uint8Array(view.buffer, view.byteOffset + fields[at + 1], fields[at + 2] - fields[at + 1]);
  }

  private last(field: number): number {
    let at = this.fields.length - 3;
    while (at >= 0 && this.fields[at] !== field) at -= 3;
    return at;
  }

  /** Passes over some bytes, and returns where they start. */
  private take(length: number): number {
    if (length < 0 || this.at + length > this.end) throw new RangeError("a field runs past the end");
    this.at += length;
    return this.at - length;
  }

  /** Its low 32 bits, with their sign. No field that we read has more. */
  private varint(): number {
    let value = 0;
    for (let shift = 0; shift < 70 && this.at < this.end; shift += 7) {
      const byte = this.view.getUint8(this.at++);
      if (shift < 32) value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw new RangeError("a number has no end");
  }
}
