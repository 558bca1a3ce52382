// A dataset's folder often holds its test set beside its training set, told apart by name as on the Hugging Face hub.
//
//     data/train_sft-00000-of-00002.parquet   the split train_sft, which is a train split
//     dev/part-3.jsonl                        the split dev, which is a validation split
//     latest.jsonl                            no split: "test" is not a word of its name
import { relative, sep } from "node:path";
import { type Notice, notice, option, phrase, quote } from "@x/contracts";
import { check, errorAt } from "../dataset-error.js";

/** Which splits of a folder are read. Files that are named are always read. */
export interface SplitOptions {
  /** A split's name, several with commas between, or `all`. */
  readonly split?: string;
  /** Without `split`: pass over the test and validation splits where there is a train split. Default: false. */
  readonly forTraining?: boolean;
}

type SplitKind = "train" | "validation" | "test";

const KINDS: ReadonlyMap<string, SplitKind> = new Map([
  ...["train", "training"].map((word) => [word, "train"] as const),
  ...["validation", "valid", "val", "dev"].map((word) => [word, "validation"] as const),
  ...["test", "testing", "eval", "evaluation"].map((word) => [word, "test"] as const),
]);

interface Split {
  /** The word that tells its kind, and every folder's and file's name on the way, any of which may choose it. */
  readonly names: readonly string[];
  readonly word?: string;
  readonly kind?: SplitKind;
}

/** The outermost name with a split's word in it decides, so `train/test_cases.jsonl` is for training. */
function splitOf(relativePath: string): Split {
  const steps = relativePath.toLowerCase().split(sep);
  const word = steps.flatMap((step) => step.split(/[^\p{L}]+/u)).find((each) => KINDS.has(each));
  const stems = steps.map((step) => step.replace(/(-\d+(-of-\d+)?(-\w+)?)?(\.[a-z]\w*)+$/, ""));
  const kind = word === undefined ? undefined : KINDS.get(word);
  return { names: kind && word ? [kind, word, ...stems] : stems, word, kind };
}

export function chooseSplits<File extends { readonly path: string }>(
  folder: string,
  files: readonly File[],
  { split, forTraining = false }: SplitOptions,
): { files: File[]; notices: Notice[] } {
  const splits = files.map(({ path }) => splitOf(relative(folder, path)));
  const wanted =
    split === undefined
      ? []
      : check
          .text("split", split)
          .toLowerCase()
          .split(",")
          .map((name) => name.trim());
  if (wanted.includes("all")) return { files: [...files], notices: [] };

  if (split !== undefined) {
    const missing = wanted.find((name) => !splits.some(({ names }) => names.includes(name)));
    if (missing !== undefined) {
      const known = [...new Set(splits.flatMap(({ word }) => word ?? []))].join(", ") || "none that its names show";
      const reason = phrase`${option("split")} names ${quote(missing)}, but the folder's splits are: ${known}`;
      throw errorAt({ file: folder }, "invalid-option", reason);
    }
    return { files: files.filter((_, at) => splits[at].names.some((name) => wanted.includes(name))), notices: [] };
  }

  const hasTrain = forTraining && splits.some(({ kind }) => kind === "train");
  const isHeldOut = (at: number): boolean => hasTrain && (splits[at].kind ?? "train") !== "train";
  const notices = (["validation", "test"] as const).flatMap((kind) => {
    const passed = files.filter((_, at) => isHeldOut(at) && splits[at].kind === kind);
    if (passed.length === 0) return [];
    const more = passed.length > 1 ? ` and ${passed.length - 1} more` : "";
    const message = phrase`the ${kind} split is left out (${passed[0].path}${more}). To read it, use ${option("split", kind)} or ${option("split", "all")}`;
    return [notice("split-not-read", message, { place: { file: folder }, subject: kind })];
  });
  return { files: files.filter((_, at) => !isHeldOut(at)), notices };
}
