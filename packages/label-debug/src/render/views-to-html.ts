import { checkOption } from "../label-error.js";
import type { RowView, ViewToken } from "../view/row-view.js";
import { numbersOf, toStretches } from "./stretches.js";
import { describePart, describeView, hasFlags, legendOf, visibleText } from "./wording.js";

// Blue and orange differ for colour-blind readers too, and each kind also has a mark that is not a colour.
export const VIEW_STYLE = `
.tp{color-scheme:light dark;--trained:#cfe6ff;--line:#0b62c4;--odd:#ffd9a0;--fault:#b34700;--mark:#8250df;--dim:#59636e;--edge:#d1d9e0;--tip:#1f2328;--tip-text:#fff}
@media(prefers-color-scheme:dark){.tp{--trained:#163a63;--line:#79b8ff;--odd:#6b4100;--fault:#ffa657;--mark:#d2a8ff;--dim:#9fa8b3;--edge:#3d444d;--tip:#f0f6fc;--tip-text:#0d1117}}
.tp .tokens{font:13px/1.9 ui-monospace,Menlo,Consolas,monospace;white-space:pre-wrap;overflow-wrap:anywhere;border:1px solid var(--edge);border-radius:6px;padding:8px 12px;margin:6px 0 14px}
.tp h3{overflow-wrap:anywhere;font-size:15px;margin:14px 0 0}.tp small{overflow-wrap:anywhere;color:var(--dim);font-weight:400}
.tp .masked,.tp .padding{color:var(--dim)}.tp .padding{text-decoration:line-through}.tp .question{font-style:italic}
.tp .trained,.tp .tagged,.tp .answer{background:var(--trained);border-bottom:2px solid var(--line)}
.tp .odd{background:var(--odd);border-bottom:2px dotted var(--fault)}
.tp .marked{box-shadow:0 -3px var(--mark),0 3px var(--mark)}
.tp .flagged{outline:2px dashed var(--fault);outline-offset:1px}.tp .special{font-weight:700}
.tp .legend{display:flex;flex-wrap:wrap;gap:6px 14px;font-size:13px}.tp .legend span{padding:0 4px}
.tp [data-tip]{position:relative}.tp [data-tip]:hover{outline:1px solid}
.tp [data-tip]:hover::after{content:attr(data-tip);position:absolute;left:0;bottom:1.6em;z-index:1;white-space:nowrap;font:12px/1.6 system-ui,sans-serif;padding:1px 8px;border-radius:4px;background:var(--tip);color:var(--tip-text)}`;

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function tokensToHtml(tokens: readonly ViewToken[]): string {
  const stretches = toStretches(tokens).map(({ kind, flagged, marked, pieces }) => {
    const spans = pieces.map((piece) => {
      const tip = numbersOf(piece)
        .map(({ id, label }) => (label === undefined ? `id ${id}` : `id ${id}, label ${label}`))
        .join("; ");
      return `<span${piece.special ? ' class="special"' : ""} data-tip="${escapeHtml(tip)}">${escapeHtml(piece.text)}</span>`;
    });
    return `<span class="${escapeHtml(kind)}${flagged ? " flagged" : ""}${marked ? " marked" : ""}">${spans.join("")}</span>`;
  });
  return `<div class="tokens">${stretches.join("")}</div>`;
}

export function viewToHtml(view: RowView): string {
  const title =
    view.title === undefined
      ? ""
      : `<h3>${escapeHtml(visibleText(view.title))} <small>${escapeHtml(describeView(view))}</small></h3>`;
  const parts = view.parts.map(
    (part) => (part.name ? `<small>${escapeHtml(describePart(part))}</small>` : "") + tokensToHtml(part.tokens),
  );
  return title + parts.join("");
}

export function legendToHtml(views: readonly RowView[], markName?: string): string {
  const entries = [
    ...legendOf(views),
    ...(hasFlags(views) ? [["flagged", "at fault"]] : []),
    ...(markName === undefined ? [] : [["marked", escapeHtml(markName)]]),
    ["special", "special token"],
  ];
  return `<p class="legend">${entries.map(([kind, name]) => `<span class="${kind}">${name}</span>`).join("")}</p>`;
}

/** Options of `viewsToHtml`. */
export interface ViewHtmlOptions {
  /** What the legend calls the tokens that are `marked`. Default: it has no entry for them. */
  readonly markName?: string;
}

/** Views as a piece of HTML with its own style. Each token shows its id and label on hover, and all text is escaped. */
export function viewsToHtml(views: readonly RowView[], options: ViewHtmlOptions = {}): string {
  const { markName } = checkOption.known(options, { markName: true });
  if (markName !== undefined) checkOption.text("markName", markName);
  return `<div class="tp"><style>${VIEW_STYLE}</style>${legendToHtml(views, markName)}${views.map(viewToHtml).join("")}</div>`;
}
