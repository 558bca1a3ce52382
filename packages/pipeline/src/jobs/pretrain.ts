import { notice, option, phrase, quote, tokenColumnTypes } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { BlockCutter } from "@x/tokenizer-adapter";
import { count, isText, number, SWITCH, TEXTS } from "../options/kinds.js";
import { optional, type Settled } from "../options/option.js";
import { inputsThatAre, ROW_OPTIONS } from "../options/rows.js";
import { DOCUMENT_OPTIONS } from "../options/sources.js";
import { TOKENIZER_OPTIONS } from "../options/tokenizer.js";
import { defineJob } from "../run/define-job.js";
import type { Gatherer, JobThread, Mapping } from "../run/mapping.js";
import type { Report } from "../run/report.js";
import { runRows } from "../run/run-rows.js";
import { openTokenizer } from "../setup/tokenizer.js";
import { formatCount } from "../text.js";
import { openSourceReader } from "./code/sources.js";

const OPTIONS = {
  ...DOCUMENT_OPTIONS,
  block: optional(count(1), "join the documents, and cut them into blocks of this many tokens"),
  fimRate: optional(number(0, 1), "the share of documents, from 0 to 1, for fill-in-the-middle"),
  fimSpmRate: optional(number(0, 1), "the share of those with the suffix first", { otherwise: "0" }),
  fimTokens: optional(
    { ...TEXTS, form: "value", parse: (text) => text.split(",") },
    "the prefix, suffix and middle tokens",
    {
      otherwise: "the model's",
      placeholder: "p,s,m",
    },
  ),
  seed: optional(count(0), "decides which documents are rearranged, and where", { otherwise: "0" }),
  parseSpecialTokens: optional(SWITCH, "let text such as <|endoftext|> in a document become that token"),
  redact: optional(SWITCH, "replace credentials, such as API keys, by stand-ins"),
  ...TOKENIZER_OPTIONS,
  ...ROW_OPTIONS,
  inputs: inputsThatAre("dataset files, or text files and folders, in which each file is a document"),
};

/** What `preparePretraining` did. */
export interface PretrainingReport extends Report {
  /** The token that ends each document. */
  readonly endToken: string;
}

/**
 * Turns documents into ids for pre-training, as `tokenprep pretrain` does. The report counts `tokens`, and the
 * documents that were rearranged for fill-in-the-middle as `psm` and `spm`.
 *
 * @example
 * await preparePretraining({ inputs: ["web.jsonl"], tokenizer: "Qwen/Qwen3-8B", block: 4096, output: "blocks.arrow" });
 */
export const preparePretraining = defineJob({
  name: "pretrain",
  help: "Turn documents into ids or blocks for pre-training",
  examples: [
    "tokenprep pretrain web.jsonl --tokenizer Qwen/Qwen3-8B --block 4096 -o blocks.arrow",
    "tokenprep pretrain src/ --tokenizer Qwen/Qwen2.5-Coder-7B --fim-rate 0.5 -o code.bin",
  ],
  options: OPTIONS,
  purpose: "training",

  map: mapDocuments,

  async run(options, run): Promise<PretrainingReport> {
    const mapping = await mapDocuments(options, run);
    return { ...(await runRows(mapping, options, run, { workerOptions: options })), endToken: mapping.endToken };
  },

  closingLines: ({ counts: { tokens = 0, psm = 0, spm = 0 }, endToken }, { fimRate }) => [
    `${formatCount(tokens, "token")}, with ${endToken} after each document`,
    ...(fimRate ? [`${formatCount(psm + spm, "document")} for fill-in-the-middle`] : []),
  ],
});

async function mapDocuments(
  options: Settled<typeof OPTIONS>,
  thread: JobThread,
): Promise<Mapping & { endToken: string }> {
  const { createBlockCutter, createDocumentEncoder } = await import("@x/tokenizer-adapter");
  const { block, eosToken, fimRate, fimSpmRate, fimTokens, seed, parseSpecialTokens = false } = options;
  const tokenizer = await openTokenizer(options, thread);
  const encoder = createDocumentEncoder(tokenizer, {
    eosToken,
    fimRate,
    fimSpmRate,
    fimTokens,
    seed,
    specialTokensAsText: !parseSpecialTokens,
  });
  const eos = encoder.endToken.text;
  for (const found of encoder.notices) thread.notify(found);
  const reader = await openSourceReader(options, thread);
  return {
    endToken: eos,
    input: { ...reader.input, redact: options.redact },
    output: { types: tokenColumnTypes("input_ids"), vocabularySize: tokenizer.vocabSize },
    gatherer: block === undefined ? undefined : gatherBlocks(createBlockCutter({ block })),
    mapRow(row, context): Row {
      const { file } = context.place;
      const message = (options.column ?? "text") === "text" && !isText(row.text) ? onlyMessage(row) : undefined;
      const stored = message ?? reader.codeOf(row, file);
      // A byte order mark belongs to the file, and not to its document.
      const text = reader.isSourceFile(file) ? stored.replace(/^\ufeff/, "") : stored;
      const { ids, fim } = encoder.encode(text);
      // Some corpora mark the ends of their documents in this way.
      if (!parseSpecialTokens && text.includes(eos)) {
        const spelt = phrase`the text spells ${quote(eos)}, which stays text. For the token, use ${option("parseSpecialTokens", true)}`;
        context.warn(notice("special-token-as-text", spelt));
      }
      context.count("tokens", ids.length);
      if (fim) context.count(fim);
      return { input_ids: ids };
    },
  };
}

/** ms-swift holds a document as a conversation of one message. */
function onlyMessage({ messages }: Row): string | undefined {
  const content = Array.isArray(messages) && messages.length === 1 ? messages[0]?.content : undefined;
  if (isText(content)) return content;
  const isPlain = Array.isArray(content) && content.every((part) => isText(part?.text));
  return isPlain ? content.map(({ text }) => text).join("") : undefined;
}

function gatherBlocks(cutter: BlockCutter): Gatherer {
  const toRow = (ids: Int32Array): Row => ({ input_ids: ids });
  return {
    types: () => tokenColumnTypes("input_ids"),
    push: (row) => cutter.push(row.input_ids as Int32Array).map(toRow),
    end: () => cutter.end().map(toRow),
  };
}
