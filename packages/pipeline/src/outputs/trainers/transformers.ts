// The `Trainer` of transformers, and TRL's trainers, which build on it. Both read our columns as they are. They are
// configured in Python, so the folder gets a short `train.py`, which takes the trainer's own flags.
import { PICTURE_COLLATOR } from "./picture-collator.js";
import { type RowKind, SIGNATURE, type Trainer, type Written } from "./trainer.js";

/** The parts of `train.py` that differ. */
interface Script {
  readonly imports: string;
  readonly config: string;
  readonly trainer: string;
  /** Lines before the flags are parsed. */
  readonly flags?: string;
  readonly helpers?: string;
  /** One more argument of the trainer. */
  readonly argument?: string;
}

const FLATTEN = `

def flatten(packs):
    # One long row with no attention mask, since with one the samples would attend to each other.
    names = ("input_ids", "labels", "position_ids")
    return {name: torch.tensor([[value for pack in packs for value in pack[name]]]) for name in names}

`;

const PLAIN = {
  imports: "from transformers import Trainer, TrainingArguments",
  config: "TrainingArguments",
  trainer: "Trainer",
};

export const TRANSFORMERS: Trainer = {
  kinds: ["sft", "pack"],
  takesPictures: true,
  configuration: (written) =>
    written.hasPictures
      ? pictureScript(written, PLAIN)
      : trainScript(
          written,
          written.kind === "pack"
            ? {
                ...PLAIN,
                imports: "from transformers import Trainer, TrainingArguments\nimport torch",
                helpers: FLATTEN,
                argument: "data_collator=flatten",
              }
            : {
                ...PLAIN,
                imports: "from transformers import DataCollatorForSeq2Seq, Trainer, TrainingArguments",
                argument: "data_collator=DataCollatorForSeq2Seq(tokenizer)",
              },
        ),
};

const KEEP_WHOLE = "parser.set_defaults(max_length=None)  # The default would cut rows, and break packs.";

const AS_THEY_ARE = `parser.set_defaults(max_length=None, dataset_kwargs={"skip_prepare_dataset": True})  # The rows are ready.`;

const SFT: Script = {
  imports: "from trl import SFTConfig, SFTTrainer",
  config: "SFTConfig",
  trainer: "SFTTrainer",
  flags: KEEP_WHOLE,
};

/** TRL's own trainers of these kinds tokenize text again, so our Python package has subclasses that take ids. */
function withSubclass(method: string, more: Partial<Script>): Script {
  const imports = `from tokenprep.trl import ${method}Trainer  # From tokenprep's extra trl. It takes ids, not text.`;
  const config = `${method}Config`;
  return { imports: `${imports}\nfrom trl import ${config}`, config, trainer: `${method}Trainer`, ...more };
}

const TRL_SCRIPTS: Readonly<Record<RowKind, Script>> = {
  sft: SFT,
  pack: SFT,
  preference: withSubclass("DPO", { flags: KEEP_WHOLE }),
  kto: withSubclass("KTO", { flags: KEEP_WHOLE }),
  prompt: withSubclass("GRPO", {
    flags: `parser.add_argument("--reward", required=True, help="a Python file with reward(completions, **columns)")`,
    helpers: "from runpy import run_path\n",
    argument: `reward_funcs=run_path(given.reward)["reward"]`,
  }),
};

const NEEDS_MASKS: Partial<Script> = {
  helpers: `
if not hasattr(DPOTrainer, "data_collator"):
    raise SystemExit("This DPOTrainer would train the tools' results in these pairs. Use the latest of tokenprep's.")
`,
};

export const TRL: Trainer = {
  kinds: ["sft", "pack", "preference", "kto", "prompt"],
  takesPictures: true,
  configuration: (written) =>
    written.hasPictures
      ? pictureScript(written, { ...SFT, flags: AS_THEY_ARE })
      : trainScript(written, { ...TRL_SCRIPTS[written.kind], ...(written.hasMaskedSides && NEEDS_MASKS) }),
};

/** The parts of `train.py` that load the model and the rows. */
interface Loading {
  readonly imports: string;
  /** Lines that make `tokenizer`, and whatever `processing` names. */
  readonly tokenizer: string;
  readonly processing: string;
  readonly model: string;
  rows(file: string): string;
}

const TEXT: Loading = {
  imports:
    "from pathlib import Path\n\nfrom datasets import Dataset\nfrom transformers import AutoModelForCausalLM, AutoTokenizer, HfArgumentParser",
  tokenizer: "tokenizer = AutoTokenizer.from_pretrained(given.tokenizer or given.model)",
  processing: "tokenizer",
  model: "AutoModelForCausalLM",
  rows: (file) => `Dataset.from_parquet(str(${file}))`,
};

const PICTURES: Loading = {
  imports: `import sys
from pathlib import Path

sys.dont_write_bytecode = True  # tokenprep does not replace a folder that has gained a file.

from picture_collator import load_rows, picture_collator
from transformers import AutoModelForImageTextToText, AutoProcessor, HfArgumentParser`,
  tokenizer:
    "processor = AutoProcessor.from_pretrained(given.tokenizer or given.model)\ntokenizer = processor.tokenizer",
  processing: "processor",
  model: "AutoModelForImageTextToText",
  rows: (file) => `load_rows(${file})`,
};

const KEEP_IMAGES = "parser.set_defaults(remove_unused_columns=False)  # The collator needs the images column.";

function pictureScript(written: Written, script: Script): Record<string, string> {
  const flags = [script.flags ?? [], KEEP_IMAGES].flat().join("\n");
  const argument = "data_collator=picture_collator(processor, folder, model.dtype)";
  return { ...trainScript(written, { ...script, flags, argument }, PICTURES), "picture_collator.py": PICTURE_COLLATOR };
}

function trainScript({ splits }: Written, script: Script, loading: Loading = TEXT): Record<string, string> {
  const { imports, config, trainer, flags, helpers = "", argument } = script;
  const datasetArgument = (split: string): string =>
    `${split === "train" ? "train" : "eval"}_dataset=${loading.rows(`folder / "${split}.parquet"`)}`;
  const text = `${SIGNATURE}
"""Trains on the rows in this folder: python train.py MODEL --output_dir run [any flag of ${config}]"""

${loading.imports}
${imports}
${helpers}
parser = HfArgumentParser(${config})
parser.add_argument("model")
parser.add_argument("--tokenizer", help="the folder from tokenprep's --save-tokenizer, if it changed the model's own")
parser.add_argument("--dtype", default="float32", help="of the weights; in bfloat16, most small updates round to nothing")
${flags ? `${flags}\n` : ""}args, given = parser.parse_args_into_dataclasses()

${loading.tokenizer}
tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
model = ${loading.model}.from_pretrained(given.model, dtype=given.dtype)
model.config.use_cache = False  # With a cache, the samples in a pack would attend to each other.
if len(tokenizer) > model.get_input_embeddings().num_embeddings:
    model.resize_token_embeddings(len(tokenizer))

folder = Path(__file__).parent
trainer = ${trainer}(
    model=model,
    args=args,
    processing_class=${loading.processing},
${[...splits.map(datasetArgument), ...(argument ? [argument] : [])].map((line) => `    ${line},\n`).join("")})
trainer.train(resume_from_checkpoint=args.resume_from_checkpoint)
trainer.save_model()
`;
  return { "train.py": text };
}
