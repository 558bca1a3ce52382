// With the option `trainer`, the output is a folder that the trainer takes as it is:
//
//     train.parquet, validation.parquet     the rows; or, for LLaMA-Factory, dataset/train and dataset/validation
//     train.py, or a .yaml file             the settings under which the trainer leaves our tokens alone
//     picture_collator.py                   for rows with pictures, what adds their pixels
//     .tokenprep.json                       the files' hashes, by which a later run knows that it may replace them
//     train-origins.jsonl                   for each row, the columns that would make the trainer fail, such as `row`
import { join, resolve } from "node:path";
import { option, phrase, TOKEN_COLUMN_TYPES } from "@x/contracts";
import { type Row, type WriteOptions, writeWholeFile } from "@x/dataset-io";
import type { TrainerOptions } from "../../options/chat.js";
import { isText } from "../../options/kinds.js";
import type { Output } from "../../options/rows.js";
import { dataError, optionError } from "../../pipeline-error.js";
import { type OpenOutput, type OutputOwner, openFolder, openOutput } from "../outputs.js";
import { AXOLOTL } from "./axolotl.js";
import { LLAMA_FACTORY } from "./llama-factory.js";
import type { RowKind, Split, Trainer } from "./trainer.js";
import { TRANSFORMERS, TRL } from "./transformers.js";

/** The trainers whose folders can be written. */
export type TrainerName = NonNullable<TrainerOptions["trainer"]>;

const TRAINERS: Readonly<Record<TrainerName, Trainer>> = {
  transformers: TRANSFORMERS,
  trl: TRL,
  axolotl: AXOLOTL,
  "llama-factory": LLAMA_FACTORY,
};

const KIND_NAMES: Readonly<Record<RowKind, string>> = {
  sft: "conversations",
  pack: "packs",
  preference: "preference pairs",
  kto: "KTO rows",
  prompt: "prompts",
};

/** Options of `openTrainerFolder`. */
export interface TrainerFolderOptions {
  readonly trainer: TrainerName;
  /** Where to write. */
  readonly folder: string;
  /** Where the folder will stand when it is whole. */
  readonly finalFolder: string;
  readonly maxLength?: number;
  readonly kind: RowKind;
}

export interface TrainerFolder {
  /** Takes finished rows or packs, all of the folder's one kind. */
  openSplit(split: Split, options: WriteOptions): Promise<OpenOutput>;
  /** The last step, after each split is committed. */
  writeConfiguration(): void;
}

export function openTrainerFolder(options: TrainerFolderOptions, run: OutputOwner): TrainerFolder {
  const { trainer: name, folder, finalFolder, maxLength, kind } = options;
  const trainer = TRAINERS[name];
  const splits = new Set<Split>();
  let longest = 0;
  let hasMaskedSides = false;
  let hasPictures = false;

  async function openSplit(split: Split, writing: WriteOptions): Promise<OpenOutput> {
    checkKind(name, kind);
    const path = join(folder, trainer.readsSavedDataset ? `dataset/${split}/` : `${split}.parquet`);
    const mapping = trainer.mapColumns?.(kind, maxLength);
    const mapped = mapping && { types: mapping.types, columns: Object.keys(mapping.types) };
    const table = await openOutput(path, mapped ?? writing, run);
    const origins = mapping && (await openOutput(join(folder, `${split}-origins.jsonl`), writing, run));
    return {
      async write(rows: readonly Row[]): Promise<void> {
        for (const row of rows) {
          if (!hasPictures && Array.isArray(row.images) && row.images.length > 0) {
            checkTakesPictures(name, kind);
            hasPictures = true;
          }
          splits.add(split);
          hasMaskedSides ||= [row.chosen_mask, row.rejected_mask].some((mask) =>
            (mask as Int8Array | undefined)?.includes(0),
          );
          longest = Math.max(longest, (row.input_ids as Int32Array | undefined)?.length ?? 0);
        }
        await table.write(mapping ? rows.flatMap(mapping.push) : rows);
        await origins?.write(rows.map(withoutTokens));
      },
      async commit(): Promise<void> {
        await table.write(mapping?.end?.() ?? []);
        await origins?.commit();
        await table.commit();
      },
    };
  }

  function writeConfiguration(): void {
    if (!splits.has("train")) throw dataError("no row is left to train on");
    const inOrder = (["train", "validation"] as const).filter((split) => splits.has(split));
    const files = trainer.configuration({
      kind,
      folder: resolve(finalFolder),
      splits: inOrder,
      longest,
      hasMaskedSides,
      hasPictures,
    });
    for (const [path, text] of Object.entries(files)) writeWholeFile(join(folder, path), text);
  }

  return { openSplit, writeConfiguration };
}

/** For a job's `openOutput`: with a trainer, the job's rows become the train split of a folder. */
export function trainerOutput({
  trainer,
  output,
  maxLength,
}: TrainerOptions & { readonly output?: Output; readonly maxLength?: number }):
  | ((writing: WriteOptions, run: OutputOwner, kind: RowKind) => Promise<OpenOutput>)
  | undefined {
  if (trainer === undefined) return undefined;
  if (!isText(output) || /^-$|\.(jsonl?|ndjson|gz|parquet|arrow|bin)$/i.test(output)) {
    throw optionError(phrase`${option("trainer")} writes several files, so ${option("output")} must name a folder`);
  }
  return async (writing: WriteOptions, run: OutputOwner, kind: RowKind): Promise<OpenOutput> => {
    const draft = await openFolder(output, run);
    const folder = openTrainerFolder({ trainer, folder: draft.path, finalFolder: output, maxLength, kind }, run);
    const train = await folder.openSplit("train", writing);
    return {
      write: train.write,
      async commit(): Promise<void> {
        await train.commit();
        folder.writeConfiguration();
        await draft.writeManifest();
        draft.commit();
      },
    };
  };
}

function checkKind(name: TrainerName, kind: RowKind): void {
  if (TRAINERS[name].kinds.includes(kind)) return;
  const others = Object.entries(TRAINERS).flatMap(([other, { kinds }]) => (kinds.includes(kind) ? [other] : []));
  throw optionError(
    phrase`${option("trainer", name)} takes no ${KIND_NAMES[kind]} that are tokenized already. Use ${others.join(" or ")}`,
  );
}

/** Without our collator, a trainer would train on the pictures' tokens without their pixels. */
function checkTakesPictures(name: TrainerName, kind: RowKind): void {
  if (kind === "pack") {
    throw optionError(phrase`${option("trainer")} takes no packs with pictures. Leave out ${option("pack")}`);
  }
  if (kind !== "sft") {
    const remedy = phrase`Leave it out, and add the pixels in a collator of your own`;
    throw optionError(phrase`${option("trainer")} takes no ${KIND_NAMES[kind]} with pictures. ${remedy}`);
  }
  if (TRAINERS[name].takesPictures) return;
  const others = Object.entries(TRAINERS).flatMap(([other, { takesPictures }]) => (takesPictures ? [other] : []));
  throw optionError(
    phrase`${option("trainer", name)} takes no rows with pictures that are tokenized already. Use ${others.join(" or ")}`,
  );
}

function withoutTokens(row: Row): Row {
  const isOrigin = ([name, value]: [string, unknown]): boolean =>
    value !== null && name !== "label" && !Object.hasOwn(TOKEN_COLUMN_TYPES, name);
  return Object.fromEntries(Object.entries(row).filter(isOrigin));
}
