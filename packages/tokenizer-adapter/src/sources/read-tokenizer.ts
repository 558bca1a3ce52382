import { templateName } from "../pretrained/chat-templates.js";
import type { PretrainedTokenizer } from "../pretrained/pretrained-tokenizer.js";
import { checkFileSize, isFolderFile, TEMPLATE_FOLDER } from "../pretrained/tokenizer-files.js";
import { check, naming, TokenizerError } from "../tokenizer-error.js";
import { openFile, openFolder, READ_OPTIONS, type ReadOptions, readFolder } from "./open-files.js";

/** A `File`, or any `Blob`. */
type NamedBlob = Blob & { readonly name?: string; readonly webkitRelativePath?: string };

/**
 * A tokenizer from the files that a user picked or dropped: those of a model's folder, or one `tokenizer.json`, GGUF,
 * SentencePiece or tiktoken file. Of a GGUF file only the header is read.
 *
 * @example
 * const tokenizer = await readTokenizer(input.files);
 */
export async function readTokenizer(
  files: Blob | ArrayLike<Blob>,
  options: ReadOptions = {},
): Promise<PretrainedTokenizer> {
  check.known(options, READ_OPTIONS);
  const blobs: NamedBlob[] = "length" in Object(files) ? Array.from(files as ArrayLike<Blob>) : [files as Blob];
  if (!blobs.every((blob) => typeof blob?.arrayBuffer === "function")) {
    const message = "readTokenizer takes a File or a list of them. For a name or a URL, use fetchTokenizer.";
    throw new TokenizerError("invalid-option", message);
  }
  if (blobs.length === 1 && !isFolderFile(blobs[0].name ?? "")) {
    const [blob] = blobs;
    const name = blob.name ?? "The file";
    const readRange = (start: number, end: number): Promise<Uint8Array> => bytesOf(blob.slice(start, end));
    return naming(name, () => openFile({ name, readRange, readAll: () => bytesOf(blob) }, options, []));
  }
  const names = blobs.map(nameInFolder);
  function read(name: string): Promise<Uint8Array | undefined> {
    const found = blobs.filter((_, at) => names[at] === name);
    if (found.length > 1)
      throw new TokenizerError("invalid-option", `Two files are named ${name}. Give those of one model.`);
    return found.length === 0 ? Promise.resolve(undefined) : bytesOf(found[0]);
  }
  return openFolder(await readFolder(read, names.filter(templateName)), options, []);
}

/** A picked folder's files have its name before theirs. */
function nameInFolder({ name = "", webkitRelativePath: path }: NamedBlob): string {
  return path?.includes("/") && !path.startsWith(`${TEMPLATE_FOLDER}/`) ? path.slice(path.indexOf("/") + 1) : name;
}

async function bytesOf(blob: Blob): Promise<Uint8Array> {
  checkFileSize(blob.size);
  return new Uint8Array(await blob.arrayBuffer());
}
