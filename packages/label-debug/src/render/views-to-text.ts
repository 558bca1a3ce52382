import type { OptionNames } from "@x/contracts";
import ansi from "ansi-styles";
import { checkOption } from "../label-error.js";
import type { RowView, TokenKind, ViewToken } from "../view/row-view.js";
import { countTokens, DEFAULT_FOLD, fold, numbersOf, type Piece, type Stretch, toStretches } from "./stretches.js";
import { describePart, describeView, hasFlags, legendOf, plural, visibleText } from "./wording.js";

/** Options of `viewsToText`. */
export interface ViewTextOptions {
  /** Use a terminal's colours. Without them, brackets mark the tokens. Default: false. */
  readonly color?: boolean;
  /** Put `(label, id)` beside each token. Default: false. */
  readonly ids?: boolean;
  /** Fold a masked stretch of more tokens than this; `Infinity` folds nothing. Default: 80. */
  readonly fold?: number;
  /** Begin with a line that explains the marks. Default: true. */
  readonly legend?: boolean;
}

const LOOKS: Readonly<Record<TokenKind, { readonly styles: readonly Style[]; readonly brackets?: string }>> = {
  masked: { styles: ["red"] },
  // Underlined too, since red and green look alike to many readers.
  trained: { styles: ["green", "underline"], brackets: "⟦⟧" },
  tagged: { styles: ["green", "underline"], brackets: "⟦⟧" },
  odd: { styles: ["yellow"], brackets: "⟪⟫" },
  padding: { styles: ["gray"], brackets: "⟨⟩" },
  plain: { styles: [] },
  question: { styles: ["cyan"] },
  context: { styles: [] },
  answer: { styles: ["green", "underline"], brackets: "⟦⟧" },
};

const VIEW_TEXT_OPTIONS: OptionNames<ViewTextOptions> = { color: true, ids: true, fold: true, legend: true };

/**
 * Views as text for a terminal or a log. Escape codes in the data are shown, never passed on.
 *
 * @example
 * viewsToText([viewRow(gpt2, { input_ids: [15496, 995], labels: [-100, 995] })], { legend: false });
 * // "Hello⟦·world⟧"
 */
export function viewsToText(views: readonly RowView[], options: ViewTextOptions = {}): string {
  checkOption.known(options, VIEW_TEXT_OPTIONS);
  checkOption.count("fold", options.fold ?? DEFAULT_FOLD, 1, Number.POSITIVE_INFINITY);
  const paint = createPaint(options.color ?? false);
  const blocks = views.map((view) => {
    const lines = view.parts.flatMap((part) => [
      ...(part.name === undefined ? [] : [paint(`── ${describePart(part)}`, "gray")]),
      tokensToText(part.tokens, options).replace(/\n$/, ""),
    ]);
    if (view.title === undefined) return lines.join("\n");
    return [`${paint(`━━ ${visibleText(view.title)}`, "bold")}  ${paint(describeView(view), "gray")}`, ...lines].join(
      "\n",
    );
  });
  return (options.legend === false || views.length === 0 ? blocks : [legendToText(views, options), ...blocks]).join(
    "\n\n",
  );
}

/** One line that explains the marks in some views. */
export function legendToText(views: readonly RowView[], options: ViewTextOptions): string {
  const sample = (kind: TokenKind, text: string, special = false, flagged = false): string =>
    stretchToText({ kind, flagged, pieces: [{ tokens: [], text, special }] }, { color: options.color });
  return [
    ...legendOf(views).map(([kind, name]) => sample(kind, name)),
    ...(hasFlags(views) ? [sample("plain", "at fault", false, true)] : []),
    sample("plain", "special token", true),
    createPaint(options.color ?? false)(`· space  → tab  ↵ newline${options.ids ? "  (label, id)" : ""}`, "gray"),
  ].join("  ");
}

/** Tokens as marked text. */
export function tokensToText(tokens: readonly ViewToken[], options: ViewTextOptions): string {
  return toStretches(tokens, options.ids)
    .map((stretch) => stretchToText(stretch, options))
    .join("");
}

function stretchToText(stretch: Stretch, { color = false, ids, fold: limit = DEFAULT_FOLD }: ViewTextOptions): string {
  const paint = createPaint(color);
  const { styles, brackets } = LOOKS[stretch.kind];
  const look: readonly Style[] = stretch.flagged ? [...styles, "inverse"] : styles;
  const word = ({ text, special }: Piece): string => (special ? (color ? paint(text, "bold") : `«${text}»`) : text);
  function withIds(piece: Piece): string {
    const numbers = numbersOf(piece).map(({ id, label }) => (label === undefined ? `(${id})` : `(${label}, ${id})`));
    const text = word({ ...piece, text: piece.text.replaceAll("\n", "") });
    return paint(text, ...look) + paint(numbers.join(""), "gray") + (piece.text.endsWith("\n") ? "\n" : " ");
  }
  const draw = (pieces: readonly Piece[]): string =>
    ids ? pieces.map(withIds).join("") : paint(pieces.map(word).join(""), ...look);

  const { head, middle, tail } = fold(stretch, limit);
  const gap = middle.length === 0 ? "" : paint(` ⋯ ${plural(countTokens(middle), `${stretch.kind} token`)} ⋯ `, "gray");
  const text = draw(head) + gap + draw(tail);
  return color ? text : enclose(enclose(text, brackets), stretch.flagged ? "▶◀" : undefined);
}

/** The closing bracket stays on the line of the last token. */
function enclose(text: string, brackets: string | undefined): string {
  if (brackets === undefined) return text;
  const end = /[\n ]$/.test(text) ? text.length - 1 : text.length;
  return brackets[0] + text.slice(0, end) + brackets[1] + text.slice(end);
}

/** The terminal styles that this package uses. */
type Style = "red" | "green" | "yellow" | "cyan" | "gray" | "bold" | "underline" | "inverse";

/** Styles text, or leaves it as it is where colour is off. */
type Paint = (text: string, ...names: readonly Style[]) => string;

/** Each line is styled by itself, so that a pager or `grep` can show any one of them. */
export function createPaint(color: boolean): Paint {
  if (!color) return (text) => text;
  return (text, ...names) =>
    text.replace(/[^\n]+/g, (line) => names.reduce((inner, name) => ansi[name].open + inner + ansi[name].close, line));
}
