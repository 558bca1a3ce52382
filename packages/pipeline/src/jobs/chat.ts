import { openPacker } from "../chat/packing.js";
import { describeSplits } from "../chat/split-rows.js";
import { CHAT_OPTIONS } from "../options/chat.js";
import { trainerOutput } from "../outputs/trainers/trainer-folder.js";
import { defineJob } from "../run/define-job.js";
import type { Report } from "../run/report.js";
import { runRows } from "../run/run-rows.js";
import { openChatMapping } from "../setup/chat.js";
import { formatCount, formatShare } from "../text.js";

/**
 * Turns conversations into token ids with exact loss masks, as `tokenprep chat` does. The report counts `tokens`,
 * `trained_tokens`, `cut_tokens` and `pictures`; `split_rows`, their `split_samples`, and the `split_tokens` that those
 * repeat; and, where `splitTurns` is off, `unserved_turns`.
 *
 * @example
 * const report = await prepareChat({ inputs: ["train.json"], tokenizer: "Qwen/Qwen3-8B", output: "train.parquet" });
 */
export const prepareChat = defineJob({
  name: "chat",
  help: "Turn conversations into token ids with exact loss masks",
  details: "Preference pairs and KTO rows get the ids of the prompt and of each answer.",
  examples: [
    "tokenprep chat train.json --tokenizer Qwen/Qwen3-8B -o train.parquet",
    "tokenprep chat train.jsonl --tokenizer ./model --max-length 4096 --pack -o packed.arrow",
    "tokenprep chat train.json --tokenizer Qwen/Qwen3-8B --trainer trl -o data",
  ],
  options: CHAT_OPTIONS,
  purpose: "training",
  map: openChatMapping,

  async run(options, run): Promise<Report> {
    const openFolder = trainerOutput(options);
    const gatherer = options.pack ? await openPacker(options) : undefined;
    return runRows({ ...(await openChatMapping(options, run)), gatherer }, options, run, {
      workerOptions: options,
      openOutput:
        openFolder &&
        ((writing, owner, first) => openFolder(writing, owner, gatherer ? "pack" : (first?.kind ?? "sft"))),
    });
  },

  closingLines({ counts }): string[] {
    const { tokens = 0, trained_tokens: trained = 0, cut_tokens: cut = 0 } = counts;
    const cutOff = cut > 0 ? `, ${formatCount(cut)} more cut off` : "";
    return [
      `${formatCount(tokens, "token")}, ${formatShare(trained, tokens)} trained${cutOff}`,
      ...describeSplits(counts),
    ];
  },
});
