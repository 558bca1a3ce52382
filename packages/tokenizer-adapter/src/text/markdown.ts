// As much of Markdown's structure as chunks need: where sections start, and which blocks are best kept whole.
import type { Utf16Span } from "../tokenizer.js";

/** A heading and what follows it, up to the next. Headings with nothing between them open one section. */
export interface Section extends Utf16Span {
  /** The headings that it stands under, from the outermost to its own. */
  readonly headings: readonly string[];
  /** Where its first line that is no heading starts. */
  readonly bodyStart: number;
  /** Its fences and tables, in order, each with its last line break. */
  readonly blocks: readonly Utf16Span[];
}

const FRONT_MATTER = /^\ufeff?---[ \t]*\r?\n(?=[\w"'#])(?:[^\n]*\n)*?(?:---|\.\.\.)[ \t]*(?:\r?\n|$)/;
/** A fence may stand in a quote or open a list's item. */
const FENCE = /^([ \t>]*(?:(?:[-+*]|\d{1,9}[.)])[ \t]+)?)(`{3,}(?=[^`]*$)|~{3,})/;
const HASH_HEADING = /^\ufeff? {0,3}(#{1,6})(?:[ \t]|$)/;
const UNDERLINE = /^ {0,3}(=+|-+)$/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[ \t|:-]+$/;
const NO_PARAGRAPH = /^(?: {4}|\t| *(?:[<>|]|(?:[-+*]|\d{1,9}[.)])(?:[ \t]|$)|[-*_ ]+$))/;

export function readSections(text: string): Section[] {
  const sections: Section[] = [];
  const trail: { level: number; title: string }[] = [];
  let section = { start: 0, bodyStart: -1, blocks: [] as Utf16Span[] };

  function close(end: number): void {
    const bodyStart = section.bodyStart < 0 ? end : section.bodyStart;
    sections.push({ ...section, end, bodyStart, headings: trail.map(({ title }) => title) });
  }

  function addHeading(start: number, level: number, title: string): void {
    if (section.bodyStart >= 0 && section.bodyStart < start) {
      close(start);
      section = { start, bodyStart: -1, blocks: [] };
    }
    section.bodyStart = -1;
    while ((trail.at(-1)?.level ?? 0) >= level) trail.pop();
    trail.push({ level, title });
  }

  /** Where the lines since the last blank one or block start, and whether an underline would make them a heading. */
  let paragraph: { start: number; isPlain: boolean } | undefined;
  for (let at = FRONT_MATTER.exec(text)?.[0].length ?? 0, next = at; at < text.length; at = next) {
    next = endOfLine(text, at);
    const line = text.slice(at, next).trimEnd();
    const [hashes, fence] = [HASH_HEADING.exec(line), FENCE.exec(line)];
    const before = paragraph;
    paragraph = undefined;
    if (line === "") continue;
    if (hashes) {
      addHeading(
        at,
        hashes[1].length,
        line
          .slice(hashes[0].length)
          .replace(/(?:^|[ \t])#+$/, "")
          .trim(),
      );
    } else if (before?.isPlain && UNDERLINE.test(line)) {
      addHeading(before.start, line.includes("=") ? 1 : 2, text.slice(before.start, at).trim().replace(/\s+/g, " "));
    } else {
      if (section.bodyStart < 0) section.bodyStart = at;
      if (fence) {
        next = endOfFence(text, next, fence[1].length, fence[2]);
        section.blocks.push({ start: at, end: next });
      } else if (before && !/[^ \t|:-]/.test(line) && TABLE_RULE.test(line)) {
        next = endOfTable(text, next);
        section.blocks.push({ start: at > 1 ? text.lastIndexOf("\n", at - 2) + 1 : 0, end: next });
      } else if (/^ {0,3}<!--/.test(line)) {
        const commentEnd = text.indexOf("-->", at);
        next = commentEnd < 0 ? text.length : endOfLine(text, commentEnd);
      } else {
        paragraph = { start: before?.start ?? at, isPlain: (before?.isPlain ?? true) && !NO_PARAGRAPH.test(line) };
      }
    }
  }
  close(text.length);
  return sections;
}

function endOfLine(text: string, at: number): number {
  return text.indexOf("\n", at) + 1 || text.length;
}

/** A fence closes at a line of at least as many of its marks, not much further in; else at the end of the text. */
function endOfFence(text: string, start: number, indent: number, marks: string): number {
  for (let at = start; at < text.length; ) {
    const next = endOfLine(text, at);
    const closing = /^([ \t>]*)(`+|~+)\s*$/.exec(text.slice(at, next));
    if (closing?.[2].startsWith(marks) && closing[1].length < indent + 4) return next;
    at = next;
  }
  return text.length;
}

function endOfTable(text: string, start: number): number {
  let at = start;
  while (at < text.length) {
    const line = text.slice(at, endOfLine(text, at));
    if (!line.includes("|") || HASH_HEADING.test(line) || FENCE.test(line)) break;
    at += line.length;
  }
  return at;
}
