import { readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { templateName } from "../pretrained/chat-templates.js";
import { SETTINGS_FILES, TEMPLATE_FOLDER, VOCABULARY_FILES } from "../pretrained/tokenizer-files.js";

/** The contents of a tokenizer's files, by name. */
export type FileContents = Record<string, Uint8Array>;

/** A tokenizer's files, and where each is. */
export interface ReadFiles {
  readonly files: FileContents;
  readonly paths: Readonly<Record<string, string>>;
}

/** What `work` gives, or nothing where its file or folder does not exist. */
export async function ifPresent<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

/** The files of a folder that describe its tokenizer, with the first vocabulary that is whole. */
export async function readFolder(folder: string): Promise<ReadFiles> {
  const files = await readContents(folder);
  return { files, paths: Object.fromEntries(Object.keys(files).map((name) => [name, resolve(folder, name)])) };
}

async function readContents(folder: string): Promise<FileContents> {
  const templates = (await ifPresent(readdir(join(folder, TEMPLATE_FOLDER)))) ?? [];
  const templateFiles = templates.map((name) => `${TEMPLATE_FOLDER}/${name}`).filter(templateName);
  const files = await readFiles(folder, [...SETTINGS_FILES, ...templateFiles]);
  for (const names of VOCABULARY_FILES) {
    const vocabulary = await readFiles(folder, names);
    if (names.every((name) => name in vocabulary)) return { ...files, ...vocabulary };
  }
  return files;
}

async function readFiles(folder: string, names: readonly string[]): Promise<FileContents> {
  const contents = await Promise.all(names.map((name) => ifPresent(readFile(join(folder, name)))));
  return Object.fromEntries(contents.flatMap((content, at) => (content ? [[names[at], content]] : [])));
}
