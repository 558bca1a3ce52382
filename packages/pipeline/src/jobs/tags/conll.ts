// A CoNLL file has a word on each line, with its tags in further columns, and an empty line after each sentence.
//
//     U.N.    NNP   B-ORG
//     met     VBD   O
//
// Each sentence becomes a row that holds its lines, so that a wrong line makes one bad row, like any other.
import { option, phrase, quote } from "@x/contracts";
import { type BatchOptions, type InputFile, type RawBatch, type RawRow, type Row, readLines } from "@x/dataset-io";
import { dataError, optionError, PipelineError } from "../../pipeline-error.js";
import { cellsOf, LineCells } from "./line-cells.js";

/** `# sent_id = 3` and its like. `#` is also a word, as in `#  SYM  O`. */
const COMMENT = /^#(?: ?[\w.-]+ ?= | (?:id|newdoc|newpar)\b)/;
const ENTITY_TAG = /^(?:O|[BIESLU]-.+)$/;
/** spaCy's IOB files have a sentence on each line, as `Rome|NNP|B-LOC fell|VBD|O`. */
const JOINED_WORD = /^(.+?)\|(?:[^|]*\|)?(O|[BIESLU]-[^|]+)$/;
/** The first line of a table that a spreadsheet has saved. */
const HEADER = /^(?:\S+\s+)*?(?:word|token|form|text)s?\s(?:.*\s)?(?:\w*tags?|labels?|ner|bio|iob2?)\s*$/i;
const BATCH_ROWS = 512;
const LONGEST_SENTENCE = 2 ** 26;

export async function* readConll(files: readonly InputFile[], options: BatchOptions): AsyncGenerator<RawBatch> {
  const { index, count } = options.shard ?? { index: 0, count: 1 };
  for (const { path } of files) {
    const rows: RawRow[] = [];
    let row = 0;
    for await (const sentences of sentencesOf(path, options.encoding)) {
      for (const { line, lines } of sentences) {
        if (row % count === index) rows.push({ row, line, content: { value: { conll: lines } } });
        row++;
        if (rows.length === BATCH_ROWS) yield { file: path, rows: rows.splice(0) };
      }
    }
    if (rows.length > 0) yield { file: path, rows };
  }
}

interface Sentence {
  /** The number of its first line. */
  readonly line: number;
  readonly lines: readonly string[];
}

/** The sentences that each chunk of the file completes. */
async function* sentencesOf(path: string, encoding?: string): AsyncGenerator<Sentence[]> {
  let lines: string[] = [];
  let [number, size] = [0, 0];

  function complete(chunk: readonly string[]): Sentence[] {
    const sentences: Sentence[] = [];
    for (const line of chunk) {
      number++;
      if (number === 1 && line.length < 200 && HEADER.test(line)) continue;
      const joined = lines.length === 0 && line.includes("|") ? splitJoinedWords(line) : undefined;
      if (joined) sentences.push({ line: number, lines: joined });
      else if (holdsWord(line)) {
        lines.push(line);
        size += line.length;
      } else if (lines.length > 0) {
        sentences.push({ line: number - lines.length, lines });
        [lines, size] = [[], 0];
      }
    }
    return sentences;
  }

  for await (const chunk of readLines({ path }, encoding)) {
    yield complete(chunk);
    if (size > LONGEST_SENTENCE) {
      const message = phrase`${path}:${number}: a sentence is over the limit of 64 MiB. Put an empty line after each`;
      throw new PipelineError("limit-exceeded", message, { place: { file: path, line: number } });
    }
  }
  if (lines.length > 0) yield [{ line: number + 1 - lines.length, lines }];
}

/** Most lines start with an ASCII letter or digit, which settles it. */
function holdsWord(line: string): boolean {
  const first = line.charCodeAt(0);
  return (first >= 0x30 && first < 0x7f) || (line.trim() !== "" && !line.startsWith("-DOCSTART-"));
}

function splitJoinedWords(line: string): string[] | undefined {
  const words = line.trim().split(/ +/);
  return words.every((word) => JOINED_WORD.test(word))
    ? words.map((word) => word.replace(JOINED_WORD, "$1\t$2"))
    : undefined;
}

/** Which columns hold the words and the tags: their names in rows, or their numbers, from 1, in a CoNLL file. */
export interface ColumnOptions {
  readonly wordsColumn?: string;
  readonly tagsColumn?: string;
}

export function checkColumnNumbers(options: ColumnOptions): void {
  for (const name of ["wordsColumn", "tagsColumn"] as const) {
    if (/^[1-9]\d*$/.test(options[name] ?? "1")) continue;
    throw optionError(phrase`${option(name)} is ${quote(options[name])}. For a CoNLL file, give a number from 1`);
  }
}

/** By default the word is first and its tag last; in CoNLL-U, which has ten columns, they are FORM and UPOS. */
export function parseSentence(row: Row, options: ColumnOptions): { words: string[]; tags: string[] } {
  const all = row.conll as string[];
  const isConllU = /^\d[\d.-]*(?:\t[^\t]*){9}$/.test(all.at(-1) ?? "");
  // Where the word is not first on its line, no word's line starts with `#`.
  const wordAt = Number(options.wordsColumn ?? (isConllU ? 2 : 1)) - 1;
  // Nor is `# sentence 3` a word's line where tabs part the columns.
  const hasTabs = all.at(-1)?.includes("\t") ?? false;
  const isComment = (line: string): boolean =>
    line[0] === "#" && (wordAt > 0 || (hasTabs && !line.includes("\t")) || COMMENT.test(line) || isUnlike(line, all));
  const start = all.findIndex((line) => !isComment(line));
  // A line of CoNLL-U whose number is a range, or has a point, repeats other words or stands for none.
  const body = start < 0 ? [] : all.slice(start);
  const lines = isConllU ? body.filter((line) => !/^\d+[.-]/.test(line)) : body;
  const cells = new LineCells();
  const width = lines.length > 0 ? cells.find(lines[0]) : 0;
  const tagAt = Number(options.tagsColumn ?? (isConllU ? 4 : Math.max(width, 2))) - 1;

  const needed = Math.max(wordAt, tagAt) + 1;
  const [firsts, words, tags]: string[][] = [[], [], []];
  for (const line of lines) {
    const count = cells.find(line);
    if (count !== width || width < needed) {
      const expected = width < needed ? `${needed} are needed` : `the sentence's first has ${width}`;
      throw dataError(phrase`the line ${quote(line)} has ${count} column(s), but ${expected}`);
    }
    const word = cells.at(wordAt);
    firsts.push(wordAt === 0 ? word : cells.at(0));
    words.push(word);
    tags.push(cells.at(tagAt));
  }
  const isNumbered = width > 2 && firsts.length > 2 && firsts.every((first, at) => first === String(at + 1));
  if (isNumbered && !isConllU && options.wordsColumn === undefined) {
    throw dataError(
      phrase`the first column numbers the words. Give ${option("wordsColumn", 2)}, and ${option("tagsColumn")}`,
    );
  }
  const areTags = (cells: readonly string[]): boolean => cells.every((cell) => ENTITY_TAG.test(cell));
  const hasEntity = firsts.some((first) => first !== "O");
  if (options.wordsColumn === undefined && (firsts.length > 1 || hasEntity) && areTags(firsts) && !areTags(tags)) {
    throw dataError(
      phrase`the first column holds the tags. Give ${option("wordsColumn", width)} and ${option("tagsColumn", 1)}`,
    );
  }
  return { words, tags };
}

/** Whether `# sentence 3` differs from the sentence's last line in its number of columns, or in its kind of tag. */
function isUnlike(line: string, all: readonly string[]): boolean {
  const last = all[all.length - 1];
  if (!/^#+(?:\s|$)/.test(line)) return false;
  const [own, usual] = [cellsOf(line), cellsOf(last)];
  const [tag = "", usualTag = ""] = [own.at(-1), usual.at(-1)];
  if (last[0] === "#" && !ENTITY_TAG.test(usualTag)) return all.every((each) => each[0] === "#") && tag !== "#";
  if (own.length !== usual.length) return !ENTITY_TAG.test(tag);
  return ENTITY_TAG.test(usualTag) ? !ENTITY_TAG.test(tag) : /^\d+$/.test(tag) && !/^\d+$/.test(usualTag);
}
