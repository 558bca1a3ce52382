// A post-processor says which special tokens go around a text or a pair of texts, and whether offsets leave out a
// token's spaces. It is read into data here, and `frame-tokens.ts` and `trim-offsets.ts` apply that.
import type { InputLayout, LayoutPart } from "../../tokenizer.js";
import type { StageConfig } from "../stage-config.js";

/** Offsets are to leave out the spaces at the ends of a token. */
export interface Trim {
  /** One space before the first token is taken for the added prefix, which has no offsets to give up. */
  readonly addsPrefixSpace: boolean;
}

export interface PostProcessor {
  readonly layout: InputLayout;
  readonly trims: readonly Trim[];
}

const token = (id: number, typeId: number): LayoutPart => ({ kind: "token", id, typeId });
const sequence = (index: 0 | 1, typeId: number): LayoutPart => ({ kind: "sequence", sequence: index, typeId });

const PLAIN_LAYOUT: InputLayout = { single: [sequence(0, 0)], pair: [sequence(0, 0), sequence(1, 1)] };

const POST_PROCESSORS: Record<string, (config: StageConfig) => Partial<PostProcessor>> = {
  ByteLevel: (config) => ({ trims: readTrims(config) }),
  TemplateProcessing: (config) => ({
    layout: { single: readParts(config, "single"), pair: readParts(config, "pair") },
  }),
  BertProcessing: (config) => {
    const { single, sep } = framedLayout(config);
    return { layout: { single, pair: [...single, sequence(1, 1), token(sep, 1)] } };
  },
  RobertaProcessing: (config) => {
    const { single, sep } = framedLayout(config);
    const pair = [...single, token(sep, 0), sequence(1, 0), token(sep, 0)];
    return { layout: { single, pair }, trims: readTrims(config) };
  },
};

export function readPostProcessor(config: StageConfig | undefined): PostProcessor {
  const stages = config?.flatten("processors").map((stage) => stage.build(POST_PROCESSORS)) ?? [];
  const layouts = stages.flatMap(({ layout }) => layout ?? []);
  if (config && layouts.length > 1) throw config.unsupported("adds special tokens in more than one step");
  return { layout: layouts[0] ?? PLAIN_LAYOUT, trims: stages.flatMap(({ trims }) => trims ?? []) };
}

function readTrims(config: StageConfig): Trim[] {
  return config.flag("trim_offsets", true) ? [{ addsPrefixSpace: config.flag("add_prefix_space", true) }] : [];
}

function readId(config: StageConfig, key: string, id: unknown): number {
  if (typeof id !== "number" || !Number.isInteger(id) || id < 0) throw config.invalid(`needs an id in its "${key}"`);
  return id;
}

function framedLayout(config: StageConfig): { single: LayoutPart[]; sep: number } {
  const [cls, sep] = ["cls", "sep"].map((key) => readId(config, key, config.list(key)[1]));
  return { single: [token(cls, 0), sequence(0, 0), token(sep, 0)], sep };
}

function readParts(config: StageConfig, key: "single" | "pair"): LayoutPart[] {
  const parts = config.children(key).flatMap((part) => {
    const text = part.optionalChild("Sequence");
    if (text) return [sequence(text.choice("id", ["A", "B"]) === "A" ? 0 : 1, text.count("type_id"))];
    const named = part.child("SpecialToken");
    const special = config.child("special_tokens").child(named.text("id"));
    return special.list("ids").map((id) => token(readId(special, "ids", id), named.count("type_id")));
  });
  const texts = parts.flatMap((part) => (part.kind === "sequence" ? [part.sequence] : []));
  if (key === "single" && texts.join() !== "0") throw config.unsupported('must hold the text once in its "single"');
  return parts;
}

/** The `post_processor` of a `tokenizer.json` that does the same. */
export function writePostProcessor({ layout, trims }: PostProcessor, spell: (id: number) => string): object {
  const writePart = (part: LayoutPart): object =>
    part.kind === "token"
      ? { SpecialToken: { id: spell(part.id), type_id: part.typeId } }
      : { Sequence: { id: "AB"[part.sequence], type_id: part.typeId } };
  const ids = [...layout.single, ...layout.pair].flatMap((part) => (part.kind === "token" ? [part.id] : []));
  const template = {
    type: "TemplateProcessing",
    single: layout.single.map(writePart),
    pair: layout.pair.map(writePart),
    special_tokens: Object.fromEntries(ids.map((id) => [spell(id), { id: spell(id), ids: [id], tokens: [spell(id)] }])),
  };
  const trimmers = trims.map((trim) => ({
    type: "ByteLevel",
    add_prefix_space: trim.addsPrefixSpace,
    trim_offsets: true,
  }));
  return trims.length === 0 ? template : { type: "Sequence", processors: [...trimmers, template] };
}
