// How models, their files and their revisions are named, and where the hub serves them.
import { phrase, quote } from "@x/contracts";
import { isFolderFile } from "../pretrained/tokenizer-files.js";
import { TokenizerError } from "../tokenizer-error.js";

export const PUBLIC_HUB = "https://huggingface.co";

/** A model on the hub, or one file in it. */
export interface HubModel {
  readonly model: string;
  readonly revision?: string;
  readonly file?: string;
}

const NAME = /^(?!.*(?:--|\.\.|\.json$))(?:\w[\w.-]*\/)?\w[\w.-]*$/;
const NAMED_FILE = /^([^/]+\/[^/]+)\/(.+\.(?:gguf|model|tiktoken))$/i;
const PAGE = /^([^/]+\/[^/]+)(?:\/(?:resolve|blob|tree)\/([^/]+)(?:\/(.+))?)?\/?$/;

export function isRepositoryName(name: string): boolean {
  return NAME.test(name);
}

/** `OWNER/MODEL`, `OWNER/MODEL/FILE.gguf`, or the address of either in a browser. */
export function parseHubModel(source: string, endpoint: string): HubModel | undefined {
  if (source.startsWith(`${endpoint}/`)) {
    const [, model = "", revision, file] = PAGE.exec(source.slice(endpoint.length + 1).replace(/[?#].*/, "")) ?? [];
    if (!NAME.test(model)) return undefined;
    const isLone = file !== undefined && !isFolderFile(file);
    const path = isLone ? decodeURIComponent(file) : undefined;
    return isInnerPath(path ?? model)
      ? { model, revision: revision && decodeURIComponent(revision), file: path }
      : undefined;
  }
  const [, model = source, file] = NAMED_FILE.exec(source) ?? [];
  return NAME.test(model) && isInnerPath(source) ? { model, file } : undefined;
}

export function isCommit(revision: string): boolean {
  return /^[0-9a-f]{40}$/.test(revision);
}

/** Whether a name from outside stays inside the folder that it is joined to. */
export function isInnerPath(path: string): boolean {
  return path.split("/").every((part) => /^(?!\.\.?$)[^\\\p{Cc}]+$/u.test(part));
}

/** A revision becomes a path in the cache. */
export function checkRevision(revision: string): string {
  if (revision.split("/").every((part) => /^[^.\\:\s][^\\:\s]*$/.test(part))) return revision;
  throw new TokenizerError("invalid-option", phrase`${quote(revision)} is not a branch, a tag or a commit hash.`);
}

/** Checked here, since the HTTP client would quote the token in its error. */
export function checkToken(token: string | undefined): string | undefined {
  if (token === undefined || /^[!-~]+$/.test(token)) return token;
  throw new TokenizerError("invalid-option", "The hub token holds spaces or other stray characters. Copy it again.");
}

/** The path of a file under the hub's address. A dataset's `repository` starts with `datasets/`. */
export function filePath(repository: string, revision: string, file: string): string {
  return `${repository}/resolve/${encodeURIComponent(revision)}/${file.split("/").map(encodeURIComponent).join("/")}`;
}

/** The files, with their sizes, in a page of the hub's `tree` listing. */
export function readListing(content: Uint8Array): { path: string; size?: number }[] {
  try {
    const entries: { type?: string; path: string; size?: number }[] = JSON.parse(new TextDecoder().decode(content));
    const files = entries.filter(({ type }) => type !== "directory").map(({ path, size }) => ({ path, size }));
    if (!files.every(({ path }) => isInnerPath(path))) throw new TypeError("a path leaves the repository");
    return files;
  } catch (cause) {
    throw new TokenizerError("hub-unreachable", "The server's file list is malformed. Check the hub's address.", {
      cause,
    });
  }
}
