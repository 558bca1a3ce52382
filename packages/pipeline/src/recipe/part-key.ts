// The key of an input file's parts: a hash of all that their rows depend on. Only pictures are left out, since no one
// knows which they are before the rows are read. Each part lists its own, and `make-parts.ts` checks them.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, posix, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { serialize } from "node:v8";
import { type JsonValue, stringifyExactJson } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { version } from "../../package.json";
import type { ChatMapping } from "../chat/chat-mapping.js";
import type { FoundFile } from "../inputs/found-file.js";
import type { Source } from "../inputs/inputs.js";
import { pathsOfOptions } from "../options/option.js";
import { realPath } from "../outputs/paths.js";
import { runLoop } from "../run/loop.js";
import type { Mapping } from "../run/mapping.js";
import type { Run } from "../run/run.js";
import { PART_VERSION } from "./part-file.js";
import { DATASET_KEYS, type DatasetOptions } from "./recipe.js";

/** What decides the rows of all of a dataset's files. */
export interface KeyInputs {
  readonly options: DatasetOptions;
  readonly chat: ChatMapping;
  readonly source: Source;
  /** The hashes of the tokenizer's files. None for an app's own tokenizer, whose parts are then never used twice. */
  readonly tokenizerFiles?: Readonly<Record<string, string>>;
  /** What the paths of pictures are relative to. */
  readonly outputFolder: string;
  /** The rest, as plain data. */
  readonly others: readonly unknown[];
}

export function createKeyMaker(inputs: KeyInputs, run: Run): (file: FoundFile, fileHash: string) => Promise<string> {
  const { options, chat, source, tokenizerFiles, outputFolder, others } = inputs;
  const { tokenizer: _, formats, ...settings } = options;
  const sideFiles = pathsOfOptions(DATASET_KEYS, settings).reads.filter(
    (path) => existsSync(path) && statSync(path).isFile(),
  );
  const shared = sha256(
    stringifyExactJson([
      PART_VERSION,
      others,
      Object.entries({ ...settings, now: settings.now?.toString() }).sort(),
      sideFiles.map((path) => sha256(readFileSync(path))),
      // The environment can change the special tokens.
      tokenizerFiles ? [tokenizerFiles, vocabularyOf(chat.tokenizer), chat.tokenizer.specialTokens] : randomUUID(),
    ] as unknown as JsonValue),
  );

  /** A user's format is a program, which may import or read anything. So what it makes of the rows is hashed. */
  async function hashConversations(file: FoundFile): Promise<string> {
    const hash = createHash("sha256");
    const mapping: Mapping<object> = { input: chat.input, mapRow: chat.read };
    const settings = { gives: "items", skipsBadRows: true, keepsRejects: true } as const;
    await runLoop({ batches: source.read(undefined, [file]), mapping, settings }, run, async ({ items, rejects }) => {
      hash.update(serialize([items, rejects.map(({ reason }) => [reason.code, reason.message])]));
    });
    return hash.digest("hex");
  }

  // A log does not train the answers that it copies from the logs before it.
  let logsSoFar = "";
  const folders = new Map<string, string>();
  function folderOf(path: string): string {
    const folder = dirname(path);
    if (!folders.has(folder)) folders.set(folder, relative(outputFolder, realPath(folder)));
    return folders.get(folder) as string;
  }
  return async (file, fileHash) => {
    if (file.isLog) logsSoFar = sha256(logsSoFar + fileHash);
    // The name may change, but the folder decides where pictures are found, and the extension can choose the reader.
    const folder = file.name ? posix.dirname(file.name) : folderOf(file.path);
    const extension = /\..*/.exec(basename(file.path))?.[0];
    const conversations = formats && (await hashConversations(file));
    // Where a limit ends a file depends on the files before it.
    const lastRow = await source.lastRowOf?.(file);
    return sha256(
      JSON.stringify([shared, fileHash, folder, extension, conversations, file.isLog && logsSoFar, lastRow]),
    ).slice(0, 32);
  };
}

export function vocabularyOf({ vocabSize, addedTokens }: Tokenizer): string {
  return JSON.stringify([vocabSize, addedTokens.map(({ id, text }) => [id, text])]);
}

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

const LIBRARIES = [
  "@x/agent-logs",
  "@x/chat-formats",
  "@x/curate",
  "@x/dataset-io",
  "@x/label-debug",
  "@x/tokenizer-adapter",
];

/** Parts are tied to the code itself, since an install from git can bring a fix under the same version number. */
export function identifyProgram(): { versions: Record<string, string>; codeHash: string } {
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
