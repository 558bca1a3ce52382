// All that can be refused is refused here, before the work starts: every file is found and hashed, and every dataset's
// mapping is set up. Each input file then gets the key that names its parts.
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { phrase, quote } from "@x/contracts";
import { hashFile } from "@x/dataset-io";
import type { PretrainedTokenizer, Tokenizer } from "@x/tokenizer-adapter";
import type { ChatMapping } from "../chat/chat-mapping.js";
import type { FoundFile } from "../inputs/found-file.js";
import { openSource, type Source } from "../inputs/inputs.js";
import { usesPairMasks } from "../options/chat.js";
import { isText } from "../options/kinds.js";
import { pathsOfOptions } from "../options/option.js";
import { realPath } from "../outputs/paths.js";
import { optionError, PipelineError, problemOf } from "../pipeline-error.js";
import { createOffers, type Run } from "../run/run.js";
import { readTemplate } from "../setup/template.js";
import { openSourceTokenizer } from "../setup/tokenizer.js";
import { createKeyMaker, identifyProgram, sha256, vocabularyOf } from "./part-key.js";
import { type PartMapping, type PartOptions, setUpPart } from "./part-mapping.js";
import { firstRunTime } from "./parts-folder.js";
import { type Question, readQuestions } from "./questions.js";
import type { CheckedDataset, CheckedRecipe } from "./read-recipe.js";
import { DATASET_KEYS, type DatasetOptions } from "./recipe.js";

export interface HashedFile extends FoundFile {
  /** Its path from the recipe, or its `hf://` name, as the output names it. */
  readonly name: string;
  readonly sha256: string;
  /** Taken before the hash, so that a later change is noticed. */
  readonly mtimeMs: number;
}

export interface PlannedFile extends HashedFile {
  readonly key: string;
}

export interface PlannedDataset extends Pick<CheckedDataset, "name" | "weight" | "budget"> {
  readonly options: PartOptions;
  readonly chat: ChatMapping;
  readonly mapping: PartMapping;
  /** The run, with this dataset's own values to hand to workers. */
  readonly run: Run;
  readonly source: Source;
  readonly files: readonly PlannedFile[];
  /** The SHA-256 of each of the tokenizer's files, by name, and of a template that the recipe gives. */
  readonly tokenizerFiles: Readonly<Record<string, string>>;
  readonly templateSha256?: string;
}

export interface Plan {
  readonly recipe: CheckedRecipe;
  readonly partsFolder: string;
  readonly datasets: readonly PlannedDataset[];
  readonly questions: readonly Question[];
  readonly evaluationFiles: readonly HashedFile[];
  readonly versions: Readonly<Record<string, string>>;
  /** False if a script gave its own tokenizer, which cannot be hashed, so that no part is used twice. */
  readonly keepsParts: boolean;
}

export async function planRecipe(recipe: CheckedRecipe, run: Run): Promise<Plan> {
  const { signal } = run;
  const { output, rejects, summary, saveTokenizer } = recipe;
  // The output may be a link to a larger disk, where the parts belong too.
  const outputFolder = realPath(output);
  const partsFolder = `${outputFolder}.parts`;
  const reads = recipe.datasets.flatMap(({ paths, options }) => [
    ...paths,
    ...pathsOfOptions(DATASET_KEYS, options).reads,
  ]);
  function protect(more: readonly string[]): void {
    try {
      run.protect([...reads, ...more], { output, rejects, summary, saveTokenizer });
    } catch (error) {
      throw recipe.locate(error);
    }
  }
  protect(recipe.decontaminate.map(({ path }) => path));
  const questions: Question[][] = [];
  const evaluationFiles: HashedFile[] = [];
  for (const [at, { path, column, ...reading }] of recipe.decontaminate.entries()) {
    try {
      const source = await openSource({ ...reading, inputs: [path], signal }, {}, run);
      evaluationFiles.push(...(await hashFiles(source.files, recipe, run)));
      questions.push(await readQuestions(source, column));
    } catch (error) {
      throw recipe.locate(error, ["decontaminate", at]);
    }
  }
  const texts = questions.flat().map(({ text }) => text);
  const { versions, codeHash } = identifyProgram();
  const comparesRows = recipe.dedupe === "near" || Boolean(recipe.validation);
  // All the questions as one text would take as much memory again.
  const questionsHash = texts.reduce((hash, text) => hash.update(JSON.stringify(text)), createHash("sha256"));
  const shared = [codeHash, questionsHash.digest("hex"), comparesRows, usesPairMasks(recipe)];
  const loadTokenizer = createTokenizerLoader(run);
  const keepsParts = recipe.datasets.every(({ options }) => canBeHashed(options));

  async function planDataset({ name, weight, budget, paths, options: given }: CheckedDataset): Promise<PlannedDataset> {
    const own: Run = { ...run, ...createOffers() };
    const { tokenizer, tokenizerFiles } = await about("tokenizer", () => loadTokenizer(given));
    const template = await about("template", () => given.template && readTemplate(given.template));
    const printsTime = JSON.stringify([template, tokenizer.config.chatTemplates]).includes("strftime_now");
    const settings = { ...given, now: given.now ?? (printsTime ? firstRunTime(partsFolder) : undefined) };
    const options: PartOptions = {
      ...settings,
      inputs: paths,
      tokenizer,
      saveTokenizer: name === recipe.datasets[0].name ? saveTokenizer : undefined,
      output: join(output, "train.parquet"),
      outputFolder,
      comparesRows,
      pairMasks: usesPairMasks(recipe),
    };
    const mapping = await setUpPart(options, own, texts);
    const { chat } = mapping;
    const source = await openSource({ ...options, signal }, { input: chat.input, purpose: run.purpose }, run);
    const makeKey = createKeyMaker(
      {
        options: settings,
        chat,
        source,
        tokenizerFiles: keepsParts ? tokenizerFiles : undefined,
        outputFolder,
        others: [...shared, template],
      },
      run,
    );
    const files: PlannedFile[] = [];
    for (const [at, file] of (await hashFiles(source.files, recipe, run)).entries()) {
      files.push({ ...file, key: await makeKey(source.files[at], file.sha256) });
    }
    const templateSha256 = template === undefined ? undefined : sha256(template);
    return { name, weight, budget, options, chat, mapping, run: own, source, files, tokenizerFiles, templateSha256 };
  }

  const datasets: PlannedDataset[] = [];
  for (const [at, dataset] of recipe.datasets.entries()) {
    try {
      datasets.push(await planDataset(dataset));
      checkSameVocabulary(datasets[0], datasets[at]);
    } catch (error) {
      throw recipe.locate(error, ["datasets", at]);
    }
  }
  protect([...datasets.flatMap(({ source }) => source.protectedPaths), ...evaluationFiles.map(({ path }) => path)]);
  return { recipe, partsFolder, datasets, questions: questions.flat(), evaluationFiles, versions, keepsParts };
}

/** An error such as a missing file names no option, but should be reported at that option's line. */
async function about<Result>(option: string, step: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (cause) {
    const problem = problemOf(cause);
    throw problem ? new PipelineError(problem.code, problem.phrase, { option, cause }) : cause;
  }
}

function canBeHashed({ tokenizer }: DatasetOptions): boolean {
  return typeof tokenizer !== "object" || tokenizer instanceof URL || "toFiles" in tokenizer;
}

type HashedTokenizer = { tokenizer: Tokenizer; tokenizerFiles: Record<string, string> };

/** Most datasets share a tokenizer, which is then loaded once. */
function createTokenizerLoader(run: Run): (options: DatasetOptions) => Promise<HashedTokenizer> {
  const loaded = new Map<unknown, Promise<HashedTokenizer>>();
  async function load(options: DatasetOptions): Promise<HashedTokenizer> {
    const given = options.tokenizer;
    const isLoaded = typeof given === "object" && !(given instanceof URL);
    const tokenizer = isLoaded ? given : await openSourceTokenizer(options, run);
    const { sourceFiles = {}, toFiles } = tokenizer as Partial<PretrainedTokenizer>;
    const paths = isLoaded ? [] : Object.entries(sourceFiles);
    const hashes =
      paths.length > 0 ? [] : Object.entries(toFiles?.() ?? {}).map(([name, text]) => [name, sha256(text)]);
    for (const [name, path] of paths) hashes.push([name, await hashFile(path, run.signal)]);
    return { tokenizer, tokenizerFiles: Object.fromEntries(hashes.sort()) };
  }
  return (options) => {
    const { tokenizer, revision, followConfig, splitPattern } = options;
    const key = isText(tokenizer) ? JSON.stringify([tokenizer, revision, followConfig, splitPattern]) : tokenizer;
    if (!loaded.has(key)) loaded.set(key, load(options));
    return loaded.get(key) as Promise<HashedTokenizer>;
  };
}

function checkSameVocabulary(first: PlannedDataset, other: PlannedDataset): void {
  const [one, another] = [first.chat.tokenizer, other.chat.tokenizer];
  let isSame = vocabularyOf(one) === vocabularyOf(another);
  if (first.options.tokenizer !== other.options.tokenizer) {
    for (let id = 0; isSame && id < one.vocabSize; id++) isSame = one.idToToken(id) === another.idToToken(id);
  }
  if (isSame) return;
  throw optionError(
    phrase`the tokenizer of ${quote(other.name)} has other ids than that of ${quote(first.name)}, and one model reads them both. Give them one tokenizer, with the same added tokens`,
  );
}

async function hashFiles(files: Source["files"], { folder }: CheckedRecipe, run: Run): Promise<HashedFile[]> {
  const hashed: HashedFile[] = [];
  for (const file of files) {
    if (file.bytes === undefined) throw optionError(phrase`${file.path} can be read only once. Save it as a file`);
    const { mtimeMs } = statSync(file.path);
    const name = file.name ?? relative(folder, file.path).replaceAll(sep, "/");
    hashed.push({ ...file, name, mtimeMs, sha256: await hashFile(file.path, run.signal) });
  }
  return hashed;
}
