import type { InputLayout, LayoutPart, SpecialTokens } from "../tokenizer.js";

/** Python's settings for putting BOS before a text and EOS after it. */
export interface EdgeTokens {
  readonly add_bos_token: boolean;
  readonly add_eos_token: boolean;
}

/** The settings that describe what a layout does. */
export function edgeTokensOf({ single }: InputLayout, { bos, eos }: SpecialTokens): EdgeTokens {
  const isToken = (part: LayoutPart | undefined, id?: number): boolean => part?.kind === "token" && part.id === id;
  return { add_bos_token: isToken(single[0], bos?.id), add_eos_token: isToken(single.at(-1), eos?.id) };
}

/** The layout that Python's Llama class makes from the settings: each text gets its own BOS and EOS. */
export function layoutWithEdges(edges: EdgeTokens, { bos, eos }: SpecialTokens): InputLayout {
  function around(sequence: 0 | 1): LayoutPart[] {
    const parts: LayoutPart[] = [{ kind: "sequence", sequence, typeId: sequence }];
    if (edges.add_bos_token && bos) parts.unshift({ kind: "token", id: bos.id, typeId: sequence });
    if (edges.add_eos_token && eos) parts.push({ kind: "token", id: eos.id, typeId: sequence });
    return parts;
  }
  return { single: around(0), pair: [...around(0), ...around(1)] };
}

export function isSameLayout(first: InputLayout, second: InputLayout): boolean {
  const spell = (parts: readonly LayoutPart[]): string =>
    parts.map((part) => `${part.kind === "token" ? part.id : "AB"[part.sequence]}:${part.typeId}`).join();
  return spell(first.single) === spell(second.single) && spell(first.pair) === spell(second.pair);
}
