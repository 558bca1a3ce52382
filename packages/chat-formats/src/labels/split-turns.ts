import type { Layout } from "./lay-out.js";

/**
 * Each turn as it is printed when it comes last, which is how the model generates it. A turn joins a later turn's
 * layout where that begins with the same text, so a template that rewrites nothing still gives one.
 */
export function splitTurns(turns: readonly number[], layOutUpTo: (at: number) => Layout): Layout[] {
  const layouts: Layout[] = [];
  for (const at of turns.toReversed()) {
    const layout = layOutUpTo(at);
    const [later] = layouts;
    const [span] = layout.spans;
    if (later?.text.startsWith(layout.text.slice(0, span.end)))
      layouts[0] = { ...later, spans: [span, ...later.spans] };
    else layouts.unshift(layout);
  }
  return layouts;
}
