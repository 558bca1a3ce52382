import type { SpecialTokenRole } from "../tokenizer.js";

export type RoleTexts = { readonly [Role in SpecialTokenRole]?: string };

/** What a Python tokenizer class assumes where the files are silent, as older models' files mostly are. */
export interface ClassDefaults {
  readonly roles: RoleTexts;
  readonly paddingSide?: "left";
  /** Python discards the post-processor, and makes a new one from `add_bos_token` and `add_eos_token`. */
  readonly rebuildsLayout?: true;
}

export const ROLES: readonly SpecialTokenRole[] = ["bos", "eos", "unk", "pad", "sep", "cls", "mask"];

const END = "<|endoftext|>";
const BERT = { unk: "[UNK]", pad: "[PAD]", sep: "[SEP]", cls: "[CLS]", mask: "[MASK]" };
const LLAMA = { bos: "<s>", eos: "</s>", unk: "<unk>" };
const T5 = { eos: "</s>", unk: "<unk>", pad: "<pad>" };
const ROBERTA = { ...LLAMA, pad: "<pad>", sep: "</s>", cls: "<s>", mask: "<mask>" };
const XLNET = { ...ROBERTA, sep: "<sep>", cls: "<cls>" };
const DEBERTA = { ...BERT, bos: "[CLS]", eos: "[SEP]" };
const GPT2 = { bos: END, eos: END, unk: END };
const CHAT_MODEL = { paddingSide: "left", rebuildsLayout: true } as const;

/** The classes that split text exactly as BERT does. */
export const BERT_CLASSES =
  "Bert ConvBert DistilBert DPRContextEncoder DPRQuestionEncoder Electra LayoutLM Lxmert MobileBert SqueezeBert";

/** The classes that split text exactly as RoBERTa does. */
export const ROBERTA_CLASSES = "Roberta Bart LED Longformer Mvp";

const DEFAULTS: readonly (readonly [classes: string, defaults: ClassDefaults])[] = [
  [`${BERT_CLASSES} RoFormer Splinter`, { roles: BERT }],
  [`${ROBERTA_CLASSES} Barthez Blenderbot Camembert MBart Nllb XGLM XLMRoberta`, { roles: ROBERTA }],
  ["GPT2 CodeGen Whisper", { roles: GPT2 }],
  ["GPTNeoX", { roles: GPT2, rebuildsLayout: true }],
  ["Qwen2", { roles: { eos: END, unk: END, pad: END } }],
  ["CLIP", { roles: { ...GPT2, bos: "<|startoftext|>", pad: END } }],
  ["Llama CodeLlama", { roles: LLAMA, ...CHAT_MODEL }],
  ["Gemma", { roles: { ...T5, bos: "<bos>", eos: "<eos>" }, ...CHAT_MODEL }],
  ["Cohere", { roles: { bos: "<BOS_TOKEN>", eos: "<|END_OF_TURN_TOKEN|>", unk: "<UNK>" }, ...CHAT_MODEL }],
  ["Bloom", { roles: { ...LLAMA, pad: "<pad>" } }],
  ["T5 MT5 ByT5", { roles: T5 }],
  ["Pegasus", { roles: { ...T5, mask: "<mask_2>" } }],
  ["MBart50", { roles: { ...ROBERTA, bos: undefined } }],
  ["Albert RemBert", { roles: { ...DEBERTA, unk: "<unk>", pad: "<pad>" } }],
  ["Deberta DebertaV2", { roles: DEBERTA }],
  ["BigBird", { roles: { ...BERT, ...LLAMA, pad: "<pad>" } }],
  ["MPNet", { roles: { ...ROBERTA, unk: "[UNK]" } }],
  ["Funnel", { roles: XLNET }],
  ["XLNet", { roles: XLNET, paddingSide: "left" }],
];

/** The model types that use a class of another name. */
const BORROWED_CLASSES: Readonly<Record<string, string>> = {
  Bert: "ernie megatron-bert nezha",
  Roberta: "data2vec-text ibert roberta-prelayernorm",
  XLMRoberta: "xlm-roberta-xl xmod",
  GPT2: "gpt_bigcode gpt_neo gptj opt starcoder2",
  GPTNeoX: "falcon_mamba mamba mamba2 mpt olmo olmoe rwkv stablelm",
  CodeGen: "phi",
  Qwen2: "qwen2_moe qwen2_vl qwen2_5_vl qwen3 qwen3_moe qwen3_next qwen3_vl",
  Llama: "deepseek_v2 deepseek_v3 jamba llama4 ministral mistral mistral3 mixtral phi3 phimoe",
  Gemma: "gemma2 gemma3 gemma3_text gemma3n recurrent_gemma t5gemma",
  Cohere: "cohere2",
  T5: "longt5 switch_transformers umt5",
  Pegasus: "bigbird_pegasus pegasus_x",
  Nllb: "nllb-moe",
};

/** `LlamaTokenizerFast` is `Llama`. */
export function classStem(tokenizerClass: string | undefined): string {
  return (tokenizerClass ?? "").replace(/Tokenizer(Fast)?/g, "");
}

export function isAmong(name: string, names: string): boolean {
  return names.split(" ").includes(name);
}

export function classDefaults(tokenizerClass: string | undefined): ClassDefaults {
  const stem = classStem(tokenizerClass);
  return DEFAULTS.find(([classes]) => isAmong(stem, classes))?.[1] ?? { roles: {} };
}

/** The class that Python's `AutoTokenizer` picks for a model whose files name none. */
export function classOfModelType(modelType: string | undefined): string | undefined {
  if (modelType === undefined) return undefined;
  const spelling = modelType.replace(/[-_]/g, "");
  const stem =
    Object.keys(BORROWED_CLASSES).find((name) => isAmong(modelType, BORROWED_CLASSES[name])) ??
    DEFAULTS.flatMap(([classes]) => classes.split(" ")).find((name) => name.toLowerCase() === spelling);
  return stem && `${stem}Tokenizer`;
}
