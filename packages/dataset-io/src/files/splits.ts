// The one rule for splits, for a folder and for the hub alike. A file's split is declared, as by a dataset's card, or
// else told by a word in its name:
//
//     dev/part-3.jsonl         a validation split
//     data/wiki_train.jsonl    a train split
//     latest.jsonl             no split, since "test" is not a word of its name. It is read with the train split
import { type Notice, notice, option, type Phrase, phrase, quote } from "@x/contracts";
import { check, errorAt } from "../dataset-error.js";

/** Which splits of a dataset are read. A file that is named itself is always read. */
export interface SplitOptions {
  /** A split's name, several with commas between, or `all`. */
  readonly split?: string;
  /** Without `split`, read the train split alone, and refuse a dataset that has none. Default: false. */
  readonly forTraining?: boolean;
  /** Gets a notice for whatever is passed over. */
  readonly onNotice?: (notice: Notice) => void;
}

/** A data file of a dataset. */
export interface SplitFile {
  /** Its path within the dataset, with `/` between the folders. */
  readonly name: string;
  /** The split that the dataset declares it to be in, such as `train_sft`. */
  readonly split?: string;
}

type SplitKind = "train" | "validation" | "test";

const KINDS: ReadonlyMap<string, SplitKind> = new Map(
  [
    ...["train", "training"].map((word) => [word, "train"] as const),
    ...["validation", "valid", "val", "dev"].map((word) => [word, "validation"] as const),
    ...["test", "testing", "eval", "evaluation"].map((word) => [word, "test"] as const),
  ].flatMap(([word, kind]) => ["", "set", "data"].map((ending) => [word + ending, kind] as const)),
);

const isHeldOut = (kind: SplitKind | undefined): boolean => kind === "validation" || kind === "test";

/** `Data/dev-00001-of-00002.jsonl.gz` gives `data` and `dev`. */
function stemsOf(name: string): string[] {
  return name.split("/").map((step) => step.toLowerCase().replace(/(-\d+(-of-\d+)?(-\w+)?)?(\.[a-z]\w*)+$/, ""));
}

function wordsOf(step: string): string[] {
  return step.toLowerCase().match(/\p{L}+/gu) ?? [];
}

/**
 * The kind of split that a path's words tell. A name that is the word alone says more than one that holds it, so
 * `train/test_cases.jsonl` is for training and `training_data/test.jsonl` is not. Between equals, held out wins.
 */
export function splitKindOf(name: string): SplitKind | undefined {
  const alone = stemsOf(name).map((stem) => KINDS.get(wordsOf(stem).join(" ")));
  const within = wordsOf(name).map((word) => KINDS.get(word));
  return alone.find(isHeldOut) ?? alone.find(Boolean) ?? within.find(isHeldOut) ?? within.find(Boolean);
}

/** The files that the options ask for. `dataset` is the folder or the `hf://` name that the user gave. */
export function chooseSplits<File extends SplitFile>(
  dataset: string,
  files: readonly File[],
  { split, forTraining = false, onNotice }: SplitOptions,
): File[] {
  const refusal = (reason: Phrase): Error => errorAt({ file: dataset }, "invalid-option", reason);
  const listed = (some: readonly File[]): string =>
    [...new Set(some.flatMap((file) => file.split ?? splitKindOf(file.name) ?? []))].join(", ");

  if (split !== undefined) {
    const wanted = check
      .text("split", split)
      .toLowerCase()
      .trim()
      .split(/\s*,\s*/);
    if (wanted.includes("all")) return [...files];
    const chosen = new Set(
      wanted.flatMap((name) => {
        const found = filesOfSplit(files, name);
        if (found.length > 0 && declaredSplits(found).size <= 1) return found;
        const known = listed(files) || "none that its names show";
        throw refusal(phrase`${option("split")} names ${quote(name)}, but its splits are: ${known}`);
      }),
    );
    return files.filter((file) => chosen.has(file));
  }
  if (!forTraining) return [...files];

  // A card may put a file named `test.jsonl` in its train split, or one file in two splits.
  const heldOut = new Map<string, string>();
  for (const { name, split } of files) {
    const kinds = split === undefined ? [splitKindOf(name)] : [splitKindOf(split), splitKindOf(lastStep(name))];
    const kind = kinds.find(isHeldOut);
    if (kind) heldOut.set(name, split !== undefined && kind === kinds[0] ? split : (heldOut.get(name) ?? kind));
  }
  const rest = files.filter(({ name }) => !heldOut.has(name));
  const declared = declaredSplits(rest);
  const [only] = declared;
  const isPlain = declared.size === 0 || (declared.size === 1 && (heldOut.size === 0 || splitKindOf(only) === "train"));
  if (!isPlain && !declared.has("train")) {
    throw refusal(phrase`choose among its splits with ${option("split")}: ${listed(files)}`);
  }
  if (rest.length === 0) {
    // A folder that is itself named `test` was asked for by its path.
    if (isHeldOut(KINDS.get(lastStep(dataset).toLowerCase()))) return [...files];
    throw refusal(
      phrase`there is no train split, only held-out data such as ${files[0].name}. To train on it, use ${option("split", "all")}`,
    );
  }

  const leftOut = new Map<string, string[]>();
  const chosen = files.filter(({ name, split = "train" }) => {
    const other = heldOut.get(name) ?? (declared.size > 1 && split !== "train" ? split : undefined);
    if (other !== undefined && !leftOut.get(other)?.push(name)) leftOut.set(other, [name]);
    return other === undefined;
  });
  for (const [other, [first, ...more]] of leftOut) {
    const which = more.length > 0 ? `${first} and ${more.length} more` : first;
    const message = phrase`the ${other} split of ${dataset} is left out (${which}). To read it, use ${option("split", other)} or ${option("split", "all")}`;
    onNotice?.(notice("split-not-read", message, { place: { file: dataset }, subject: other }));
  }
  return chosen;
}

/** A declared split goes by its own name. Failing that, its kind, or a word or a name on a file's path, will do. */
function filesOfSplit<File extends SplitFile>(files: readonly File[], wanted: string): File[] {
  const isDeclared = files.some(({ split }) => split?.toLowerCase() === wanted);
  return files.filter(({ name, split }) => {
    if (isDeclared && split !== undefined) return split.toLowerCase() === wanted;
    const kind = splitKindOf(split ?? name);
    if (!KINDS.has(wanted)) return stemsOf(name).includes(wanted);
    return kind === KINDS.get(wanted) && (kind === wanted || wordsOf(split ?? name).includes(wanted));
  });
}

function declaredSplits(files: readonly SplitFile[]): Set<string> {
  return new Set(files.flatMap(({ split }) => split ?? []));
}

function lastStep(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? "";
}
