// The words that the terminal's text and the page share.
import type { AuditReport, Finding } from "../audit/report.js";
import type { RowSource } from "../rows/read-row.js";
import type { RowView, TokenKind, ViewPart } from "../view/row-view.js";

/** What each kind of token is called in a legend, in the legend's order. */
const KIND_NAMES: Readonly<Record<TokenKind, string>> = {
  trained: "trained",
  masked: "masked",
  tagged: "token/class",
  odd: "odd label",
  question: "question",
  context: "context",
  answer: "labelled span",
  plain: "no label",
  padding: "padding",
};

/** The kinds that some views hold, each with its name. */
export function legendOf(views: readonly RowView[]): [TokenKind, string][] {
  const used = new Set<string>();
  for (const { parts } of views) for (const { tokens } of parts) for (const { kind } of tokens) used.add(kind);
  return (Object.entries(KIND_NAMES) as [TokenKind, string][]).filter(([kind]) => used.has(kind));
}

export function hasFlags(views: readonly RowView[]): boolean {
  return views.some(({ parts }) => parts.some(({ tokens }) => tokens.some(({ flagged }) => flagged)));
}

/** What follows a view's title, such as "52 tokens, 30 trained, from alpaca row 4". */
export function describeView({ parts, size, source, pictures, faults }: RowView): string {
  const tokens = parts.flatMap((part) => part.tokens);
  const count = (wanted: TokenKind): number => tokens.filter(({ kind }) => kind === wanted).length;
  const isLabelled = tokens.some(({ label }) => label !== undefined);
  const trained = size ? size.trained : isLabelled ? count("trained") + count("tagged") : undefined;
  const facts = [
    plural(size?.tokens ?? tokens.length, "token"),
    trained !== undefined && `${grouped(trained)} trained`,
    !size && count("odd") > 0 && `${grouped(count("odd"))} odd`,
    source && describeSource(source),
    pictures && `${plural(pictures.length, "picture")}: ${pictures.join(", ")}`,
    faults && `fails ${faults.join(", ")}`,
  ];
  return visibleText(facts.filter(Boolean).join(", "));
}

export function describePart({ name, source }: ViewPart): string {
  return visibleText([name, source && describeSource(source)].filter(Boolean).join(", "));
}

function describeSource(source: RowSource): string {
  return `from ${nameOrigin(source) || "source"} row ${source.row}`;
}

function nameOrigin({ dataset, file }: RowSource): string {
  return [dataset, file].filter(Boolean).join(" ");
}

export function describeTotals({ rows, tokens, trainedTokens }: AuditReport): string {
  return `${plural(rows, "row")}, ${plural(tokens, "token")}, ${percent(trainedTokens, tokens)} trained`;
}

/**
 * A name for each listed row of a finding. A file is named where it changes: "a.jsonl 3", "17 (repeats row 3)",
 * "b.jsonl 4".
 */
export function nameRows({ rows, files, details }: Finding): string[] {
  return rows.map((row, at) => {
    const name = files && files[at] !== files[at - 1] ? `${files[at]} ${row}` : String(row);
    return details ? `${name} (${details[at]})` : name;
  });
}

export function describeExpected({ expected = [] }: Finding): string {
  return visibleText(expected.map((text) => text.replaceAll(" ", "·")).join("  or  "));
}

/** Where the same rows came from, in the same way; nothing where that only repeats their numbers. */
export function nameSources({ rows, sources = [] }: Finding): string[] {
  const origins = sources.map((source) => (source ? nameOrigin(source) : ""));
  if (sources.every((source, at) => origins[at] === "" && (!source || source.row === rows[at]))) return [];
  return sources.map((source, at) => {
    if (!source) return "unknown";
    return origins[at] && origins[at] !== origins[at - 1] ? `${origins[at]} ${source.row}` : String(source.row);
  });
}

export function describeLengths({ lengths: { min, p50, p90, p99, max } }: AuditReport): string {
  return `min ${grouped(min)}, median ${grouped(p50)}, p90 ${grouped(p90)}, p99 ${grouped(p99)}, max ${grouped(max)}`;
}

/** The histogram's bins from the first that holds a sequence, each with its name and its share of the tallest. */
export function barsOf({ lengths: { histogram } }: AuditReport): { name: string; count: number; share: number }[] {
  const tallest = Math.max(...histogram.map(({ count }) => count));
  return histogram
    .slice(histogram.findIndex(({ count }) => count > 0))
    .map(({ from, to, count }) => ({ name: `${grouped(from)}–${grouped(to - 1)}`, count, share: count / tallest }));
}

export function describeCuts({ lengths, tokens }: AuditReport): string[] {
  return lengths.cuts.map((cut) => {
    const loss =
      cut.sequences === 0
        ? "nothing"
        : `${plural(cut.sequences, "sequence")} and ${percent(cut.tokens, tokens)} of the tokens`;
    return `A maximum length of ${grouped(cut.maxLength)} cuts ${loss}.`;
  });
}

export function describeSkipped({ skipped }: AuditReport): string[] {
  const checksFor = (reason: string): string =>
    skipped.flatMap((skip) => (skip.reason === reason ? [skip.check] : [])).join(", ");
  return Array.from(
    new Set(skipped.map(({ reason }) => reason)),
    (reason) => `Not checked, since ${reason}: ${checksFor(reason)}.`,
  );
}

/** A whole number with its thousands marked. */
export function grouped(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** A count and its noun. */
export function plural(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A share to one decimal, never rounded to none or to all. */
export function percent(part: number, whole: number): string {
  if (part === 0) return "0%";
  if (part === whole) return "100%";
  const share = (100 * part) / whole;
  if (share < 0.1) return "<0.1%";
  return share > 99.9 ? ">99.9%" : `${share.toFixed(1)}%`;
}

// Controls, line and paragraph separators, unusual spaces and format characters such as bidirectional overrides. The
// joiners stay, because emoji and several scripts need them.
const HIDDEN = /(?![ \u200c\u200d])[\p{Cc}\p{Cf}\p{Z}\p{Cs}]/gu;
const SYMBOLS: Readonly<Record<string, string>> = { "\n": "↵", "\t": "→", "\x7f": "␡" };

/** The text on one line, with a visible stand-in for every character that a terminal or a page would obey or hide. */
export function visibleText(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const code = character.codePointAt(0) as number;
    if (character in SYMBOLS) return SYMBOLS[character];
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
}
