// brat keeps a document in `NAME.txt`, and its annotations in `NAME.ann`. An entity's line has its id, its label with
// its offsets, and its text. The other lines hold relations, events and notes, which tag no token.
//
//     T1 ⇥ LOC 0 4 ⇥ Rome
import { existsSync } from "node:fs";
import { notice, option, phrase, quote } from "@x/contracts";
import { type BatchOptions, type InputFile, type RawBatch, readBytes } from "@x/dataset-io";
import { dataError, PipelineError } from "../../pipeline-error.js";
import { type Annotation, readSpans, saysTheSame } from "./spans.js";

export const BRAT_FILE: RegExp = /\.ann$/i;

const ENTITY = /^T\S*\s+(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\s(.*))?$/s;
const LARGEST_FILE = 2 ** 26;
const IN_PIECES = notice("span-in-pieces", "an entity has words between its pieces, so each piece is tagged as one");

/** The `.ann` file that a path stands for, if it is either file of a document. */
export function annotationsOf(path: string): string | undefined {
  if (BRAT_FILE.test(path)) return path;
  const twin = path.replace(/\.txt$/i, ".ann");
  return twin !== path && existsSync(twin) ? twin : undefined;
}

/** Each document is one row. */
export async function* readBrat(files: readonly InputFile[], options: BatchOptions): AsyncGenerator<RawBatch> {
  const { index, count } = options.shard ?? { index: 0, count: 1 };
  // A shell's `*` names both files of a document.
  const documents = new Set(files.map(({ path }) => annotationsOf(path) ?? path));
  for (const [at, file] of [...documents].entries()) {
    if (at % count !== index) continue;
    const textFile = file.replace(BRAT_FILE, ".txt");
    if (!existsSync(textFile)) {
      throw new PipelineError("file-not-found", phrase`${file}: its text, ${textFile}, is not there`, {
        place: { file },
      });
    }
    const [text, brat] = [await readText(textFile, options.encoding), await readText(file, options.encoding)];
    yield { file, rows: [{ row: 0, line: 1, content: { value: { text, brat } } }] };
  }
}

/** Line endings and a byte order mark stay, since the offsets may count them. */
async function readText(file: string, encoding: string | undefined): Promise<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  let text = "";
  try {
    for await (const chunk of readBytes({ path: file }, encoding)) {
      text += decoder.decode(chunk, { stream: true });
      if (text.length <= LARGEST_FILE) continue;
      throw new PipelineError("limit-exceeded", phrase`${file}: the file is over the limit of 64 MiB`, {
        place: { file },
      });
    }
    return text + decoder.decode();
  } catch (cause) {
    if ((cause as { code?: string }).code !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw cause;
    const message = phrase`${file}: the file is not UTF-8. Name its ${option("encoding")}`;
    throw new PipelineError("invalid-encoding", message, { place: { file }, cause });
  }
}

interface Entity {
  readonly label: string;
  readonly pieces: readonly (readonly number[])[];
  readonly quoted: string | undefined;
}

export function parseBrat(stored: string, annotations: string): Annotation {
  const entities = annotations
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => /^T\d/.test(line))
    .map(parseEntity);
  // An editor or Git may have changed the text's line endings, or given it a byte order mark, after it was annotated.
  const texts = [stored, stored.replace(/^\ufeff/, "")].flatMap((each) => [each, each.replaceAll("\r\n", "\n")]);
  const text = texts.find((each) => !findMisfit(each, entities));
  if (text === undefined) {
    const { quoted, pieces } = findMisfit(stored, entities) as Entity;
    throw dataError(phrase`the entity ${quote(quoted)} is not at ${pieces[0][0]} in the text. Has the text changed?`);
  }
  const characters = [...text];
  const stretches = entities.map((entity) => joinPieces(entity, characters));
  const spans = readSpans(text, stretches.flat());
  // The mark would be a token of its own.
  const shift = text.startsWith("\ufeff") ? 1 : 0;
  return {
    text: text.slice(shift),
    spans: spans.map(({ start, end, label }) => ({ start: Math.max(0, start - shift), end: end - shift, label })),
    notice: stretches.some(({ length }) => length > 1) ? IN_PIECES : undefined,
  };
}

function parseEntity(line: string): Entity {
  const [, label, offsets, quoted] = ENTITY.exec(line) ?? [];
  if (!label) throw dataError(phrase`the line ${quote(line)} must have an id, a label, a start and an end`);
  return { label, pieces: offsets.split(";").map((piece) => piece.split(" ").map(Number)), quoted };
}

function findMisfit(text: string, entities: readonly Entity[]): Entity | undefined {
  const characters = [...text];
  return entities.find(({ pieces, quoted }) => {
    const there = pieces.map(([start, end]) => characters.slice(start, end).join("")).join(" ");
    return quoted !== undefined && !saysTheSame(quoted, there);
  });
}

/** brat cuts an entity at each line break, and such pieces are one span. */
function joinPieces({ label, pieces }: Entity, characters: readonly string[]): [number, number, string][] {
  const spans: [number, number, string][] = [];
  for (const [start, end] of pieces.toSorted(([a], [b]) => a - b)) {
    const last = spans.at(-1);
    if (last && characters.slice(last[1], start).join("").trim() === "") last[1] = Math.max(last[1], end);
    else spans.push([start, end, label]);
  }
  return spans;
}
