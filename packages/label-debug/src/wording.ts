import type { RowView, TokenKind } from "./view/row-view.js";

/** What each kind of token is called in a legend, in the legend's order. */
const KIND_NAMES: Readonly<Record<TokenKind, string>> = {
  trained: "trained",
  masked: "masked",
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

/** A view's size, such as "52 tokens, 30 trained". */
export function describeSize({ parts }: RowView): string {
  const tokens = parts.flatMap((part) => part.tokens);
  const trained = tokens.filter(({ kind }) => kind === "trained").length;
  const odd = tokens.filter(({ kind }) => kind === "odd").length;
  const labelled = tokens.some(({ label }) => label !== undefined);
  return `${plural(tokens.length, "token")}${labelled ? `, ${grouped(trained)} trained` : ""}${odd ? `, ${grouped(odd)} odd` : ""}`;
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
