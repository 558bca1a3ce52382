// All that can go wrong before the work starts, goes wrong here: every file is found and hashed, and every dataset's job
// is set up. Each input file then gets a key, a hash of everything that decides its tokens, which names its parts.
import { createHash, randomUUID } from "node:crypto";
import { createReadStream, readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { type JsonValue, phrase, quote, stringifyExactJson } from "@x/contracts";
import type { InputFile } from "@x/dataset-io";
import type { PretrainedTokenizer, Tokenizer } from "@x/tokenizer-adapter";
import { version } from "../../package.json";
import type { ChatMapping } from "../chat/chat-mapping.js";
import { openSource, type Source } from "../inputs/inputs.js";
import { isText } from "../options/kinds.js";
import { realPath } from "../outputs/outputs.js";
import { optionError, PipelineError, problemOf } from "../pipeline-error.js";
import { createOffers, type Run } from "../run/run.js";
import { readTemplate } from "../setup/template.js";
import { openSourceTokenizer } from "../setup/tokenizer.js";
import { PART_VERSION } from "./part-file.js";
import { type PartMapping, type PartOptions, setUpPart } from "./part-job.js";
import { firstRunTime } from "./parts-folder.js";
import { type Question, readQuestions } from "./questions.js";
import type { CheckedDataset, CheckedRecipe } from "./read-recipe.js";
import type { DatasetOptions } from "./recipe.js";

export interface HashedFile extends InputFile {
  /** Its path from the recipe, or its `hf://` name, as the output names it. */
  readonly name: string;
  readonly sha256: string;
  /** Taken before the hash, so that a later change is noticed. */
  readonly mtimeMs: number;
}

export interface PlannedFile extends HashedFile {
  readonly key: string;
}

export interface PlannedDataset extends Pick<CheckedDataset, "name" | "weight"> {
  readonly options: PartOptions;
  readonly job: ChatMapping;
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
  /** False if a script gave its own tokenizer or formats, which cannot be hashed, so that no part is used twice. */
  readonly keepsParts: boolean;
}

export async function planRecipe(recipe: CheckedRecipe, run: Run, signal?: AbortSignal): Promise<Plan> {
  // The output may be a link to another disk. The parts lie beside its target, so that a rename reaches that.
  const outputFolder = realPath(recipe.output);
  const partsFolder = `${outputFolder}.parts`;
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
  const shared = [PART_VERSION, codeHash, sha256(JSON.stringify(texts))];
  const loadTokenizer = createTokenizerLoader(run);
  const keepsParts = recipe.datasets.every(({ options }) => canBeHashed(options));

  async function planDataset({ name, weight, paths, options: given }: CheckedDataset): Promise<PlannedDataset> {
    const own: Run = { ...run, ...createOffers() };
    const { tokenizer, tokenizerFiles } = await about("tokenizer", () => loadTokenizer(given));
    const template = await about("template", () => given.template && readTemplate(given.template));
    const printsTime = JSON.stringify([template, tokenizer.config.chatTemplates]).includes("strftime_now");
    const settings = { ...given, now: given.now ?? (printsTime ? firstRunTime(partsFolder) : undefined) };
    const options: PartOptions = {
      ...settings,
      inputs: paths,
      tokenizer,
      saveTokenizer: name === recipe.datasets[0].name ? recipe.saveTokenizer : undefined,
      output: join(recipe.output, "train.parquet"),
      outputFolder,
      findsNearCopies: recipe.dedupe === "near",
    };
    const mapping = await setUpPart(options, own, texts);
    const job = mapping.chat;
    const source = await openSource({ ...options, signal }, { input: job.input, purpose: run.purpose }, run);
    // Files count by their content, not their names. The environment can change the special tokens.
    const deciding = {
      ...settings,
      tokenizer: keepsParts ? [tokenizerFiles, vocabularyOf(job.tokenizer), job.tokenizer.specialTokens] : randomUUID(),
      template,
      formats: isText(given.formats) ? sha256(readFileSync(given.formats)) : undefined,
      now: settings.now?.toString(),
      findsNearCopies: options.findsNearCopies,
    };
    const setup = stringifyExactJson([shared, Object.entries(deciding).sort()] as unknown as JsonValue);
    const files = (await hashFiles(source.files, recipe, run)).map((file) => ({
      ...file,
      // The extension can choose the reader.
      key: sha256(`${setup} ${file.sha256} ${/\.[^/\\]*$/.exec(file.path)}`).slice(0, 32),
    }));
    const templateSha256 = template === undefined ? undefined : sha256(template);
    return { name, weight, options, job, mapping, run: own, source, files, tokenizerFiles, templateSha256 };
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

function canBeHashed({ tokenizer, formats }: DatasetOptions): boolean {
  const isOwnTokenizer = typeof tokenizer === "object" && !(tokenizer instanceof URL || "toFiles" in tokenizer);
  return !isOwnTokenizer && !Array.isArray(formats);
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
    for (const [name, path] of paths) hashes.push([name, await hashFile(path, run)]);
    return { tokenizer, tokenizerFiles: Object.fromEntries(hashes.sort()) };
  }
  return (options) => {
    const { tokenizer, revision, followConfig, splitPattern } = options;
    const key = isText(tokenizer) ? JSON.stringify([tokenizer, revision, followConfig, splitPattern]) : tokenizer;
    if (!loaded.has(key)) loaded.set(key, load(options));
    return loaded.get(key) as Promise<HashedTokenizer>;
  };
}

function vocabularyOf({ vocabSize, addedTokens }: Tokenizer): string {
  return JSON.stringify([vocabSize, addedTokens.map(({ id, text }) => [id, text])]);
}

function checkSameVocabulary(first: PlannedDataset, other: PlannedDataset): void {
  const [one, another] = [first.job.tokenizer, other.job.tokenizer];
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
    hashed.push({ ...file, name, mtimeMs, sha256: await hashFile(file.path, run) });
  }
  return hashed;
}

export async function hashFile(path: string, run: Run): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) {
    hash.update(chunk);
    run.checkSignal();
  }
  return hash.digest("hex");
}

function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

const LIBRARIES = ["@x/chat-formats", "@x/curate", "@x/dataset-io", "@x/label-debug", "@x/tokenizer-adapter"];

/** Parts are tied to the code itself, since an install from git can bring a fix under the same version number. */
function identifyProgram(): { versions: Record<string, string>; codeHash: string } {
  const require = createRequire(import.meta.url);
  const versions: Record<string, string> = { "@x/pipeline": version };
  const folders = [dirname(fileURLToPath(import.meta.url))];
  for (const name of LIBRARIES) {
    try {
      versions[name] = require(`${name}/package.json`).version;
      folders.push(dirname(require.resolve(name)));
    } catch {
      // An install from git is one bundle, so this file's own folder holds the library's code.
    }
  }
  const hash = createHash("sha256");
  for (const folder of folders) {
    const names = readdirSync(folder).filter((name) => /\.(js|wasm)$/.test(name));
    for (const name of names.sort()) hash.update(readFileSync(join(folder, name)));
  }
  return { versions, codeHash: hash.digest("hex") };
}
