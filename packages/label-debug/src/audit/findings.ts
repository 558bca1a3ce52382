import type { Tokenizer } from "@x/tokenizer-adapter";
import type { Sequence, TokenRange } from "../rows/sequence.js";
import type { RowView, ViewToken } from "../view/row-view.js";
import { viewTokens } from "../view/view-tokens.js";
import { CHECKS, type CheckName } from "./checks.js";
import type { Finding } from "./report.js";

const MAX_LISTED_ROWS = 1000;
export const MAX_VIEWS = 5;
/** The tokens that are shown on each side of a fault. */
const EXCERPT_REACH = 12;
const VIEW_REACH = 600;

/** Where a row stands in the dataset. */
export interface RowPlace {
  readonly row: number;
  readonly file?: string;
}

export interface Fault extends TokenRange {
  readonly sequence: Sequence;
}

function tokensAround(tokenizer: Tokenizer, { sequence, start, end }: Fault, reach: number): ViewToken[] {
  const from = Math.max(0, start - reach);
  const to = Math.min(sequence.ids.length, Math.min(end, start + 2 * reach) + reach);
  const tokens = viewTokens(tokenizer, sequence, { start: from, end: to });
  return tokens.map((token, at) => (from + at >= start && from + at < end ? { ...token, flagged: true } : token));
}

export function viewAround(tokenizer: Tokenizer, fault: Fault, { row, file }: RowPlace): RowView {
  const tokens = tokensAround(tokenizer, fault, VIEW_REACH);
  const { ids, name } = fault.sequence;
  const first = Math.max(0, fault.start - VIEW_REACH);
  const part = [name, tokens.length < ids.length && `tokens ${first} to ${first + tokens.length - 1} of ${ids.length}`]
    .filter(Boolean)
    .join(", ");
  return {
    title: `${file === undefined ? "" : `${file} `}row ${row}`,
    parts: [{ ...(part && { name: part }), tokens }],
  };
}

/** Collects the rows that fail one check, in bounded memory. */
export class FindingBuilder {
  count = 0;
  private readonly places: RowPlace[] = [];
  private readonly views: RowView[] = [];
  private excerpt: ViewToken[] = [];

  constructor(
    private readonly check: CheckName,
    private readonly tokenizer: Tokenizer,
  ) {}

  add(fault: Fault, place: RowPlace): void {
    if (this.count === 0) this.excerpt = tokensAround(this.tokenizer, fault, EXCERPT_REACH);
    if (this.count < MAX_VIEWS) this.views.push(viewAround(this.tokenizer, fault, place));
    if (this.count++ < MAX_LISTED_ROWS) this.places.push(place);
  }

  finish(): Finding {
    const { check, count, places, excerpt } = this;
    const { severity, ...advice } = CHECKS[check];
    const files = places.some(({ file }) => file !== undefined) && { files: places.map(({ file = "" }) => file) };
    return {
      check,
      severity,
      count,
      rows: places.map(({ row }) => row),
      ...files,
      ...advice,
      excerpt,
      views: [...this.views],
    };
  }
}
