import { checkCount } from "../label-error.js";
import type { RowView, TokenKind, ViewToken } from "../view/row-view.js";
import { countTokens, DEFAULT_FOLD, fold, type Piece, type Stretch, toStretches } from "../view/stretches.js";
import { visibleText } from "../view/visible-text.js";
import { describeSize, legendOf, plural } from "../wording.js";
import { createPaint, type Style } from "./paint.js";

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
  odd: { styles: ["yellow"], brackets: "⟪⟫" },
  padding: { styles: ["gray"], brackets: "⟨⟩" },
  plain: { styles: [] },
  question: { styles: ["cyan"] },
  context: { styles: [] },
  answer: { styles: ["green", "underline"], brackets: "⟦⟧" },
};

/**
 * Views as text for a terminal or a log. Escape codes in the data are shown, never passed on.
 *
 * @example
 * viewsToText([viewRow(gpt2, { input_ids: [15496, 995], labels: [-100, 995] })], { legend: false });
 * // "Hello⟦·world⟧"
 */
export function viewsToText(views: readonly RowView[], options: ViewTextOptions = {}): string {
  checkCount("fold", options.fold ?? DEFAULT_FOLD, 1);
  const paint = createPaint(options.color ?? false);
  const blocks = views.map((view) => {
    const lines = view.parts.flatMap(({ name, tokens }) => [
      ...(name === undefined ? [] : [paint(`── ${visibleText(name)}`, "gray")]),
      tokensToText(tokens, options).replace(/\n$/, ""),
    ]);
    if (view.title === undefined) return lines.join("\n");
    return [`${paint(`━━ ${visibleText(view.title)}`, "bold")}  ${paint(describeSize(view), "gray")}`, ...lines].join(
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
  const hasFlags = views.some(({ parts }) => parts.some(({ tokens }) => tokens.some(({ flagged }) => flagged)));
  return [
    ...legendOf(views).map(([kind, name]) => sample(kind, name)),
    ...(hasFlags ? [sample("plain", "at fault", false, true)] : []),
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
    const numbers = piece.tokens.map(({ id, label }) => (label === undefined ? `(${id})` : `(${label}, ${id})`));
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
