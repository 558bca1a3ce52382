// A row's pictures: which files may be read, how large they are, and how the output names them.
import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Conversation, Message, MessageImage, PictureExpander, PictureFamily, PictureSize } from "@x/chat-formats";
import { isProblem, option, type Phrase, phrase, quote } from "@x/contracts";
import { pictureSize } from "@x/dataset-io";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { type OutputOptions, realPath } from "../outputs/outputs.js";
import { dataError, optionError, PipelineError } from "../pipeline-error.js";
import type { RowContext } from "../run/job.js";
import { isText, type OptionRules, TEXT, valueThat } from "../run/option-rules.js";

/** Where pictures are. */
export interface ImageRootOptions {
  /** A folder in which pictures are looked for first. Without it, only the dataset's own folder is read. */
  readonly imageRoot?: string;
}

/** How a job turns pictures into tokens. */
export interface PictureOptions extends ImageRootOptions {
  /** Families of picture models of your own. Workers cannot be given them, so the job runs on one thread. */
  readonly pictureFamilies?: readonly PictureFamily[];
}

export const PICTURE_OPTIONS: OptionRules<PictureOptions> = {
  imageRoot: TEXT,
  pictureFamilies: valueThat(
    (value) => Array.isArray(value) && value.every((family) => typeof family?.create === "function"),
    "a list of families",
  ),
};

export interface Pictures {
  /** Missing if the model takes no pictures that we know how to expand. */
  readonly expander?: PictureExpander;
  /** Gives each picture of a row the full path of a file that may be read, or its bytes. */
  locate(conversation: Conversation, context: RowContext): Conversation;
  /** The `images` of an output row. Paths are relative to the output. */
  column(images: readonly MessageImage[]): (string | Uint8Array)[];
}

export async function openPictures(
  tokenizer: Tokenizer,
  options: PictureOptions & OutputOptions & { readonly trainer?: string },
): Promise<Pictures> {
  const { createPictureExpander } = await import("@x/chat-formats");
  const findPicture = pictureFinder(options);
  const { output } = options;
  const isFolder = isText(output) && (options.trainer !== undefined || /[/\\]$/.test(output));
  const outputFolder = realPath(!isText(output) || output === "-" ? "." : isFolder ? output : dirname(output));
  let expander: PictureExpander | undefined;
  // A model whose pictures we cannot expand still serves for rows of text.
  let refusal: Error | undefined;
  try {
    expander = createPictureExpander(tokenizer, { sizeOf, families: options.pictureFamilies });
  } catch (error) {
    if (!isProblem(error)) throw error;
    refusal = error;
  }
  return {
    expander,
    locate: (conversation, { place }) =>
      mapImages(conversation, (image) => {
        if (refusal) throw refusal;
        return { ...image, source: findPicture(image.source, place.file) };
      }),
    column: (images) =>
      images.map(({ source }) => (isText(source) ? relative(outputFolder, source).split(sep).join("/") : source)),
  };
}

function sizeOf({ source }: MessageImage): PictureSize {
  return pictureSize(source);
}

/** Changes each picture of a conversation. One that has none is given back as it is. */
export function mapImages(conversation: Conversation, change: (image: MessageImage) => MessageImage): Conversation {
  const { messages, preference } = conversation;
  const lists = preference ? [messages, preference.chosen, preference.rejected] : [messages];
  if (!lists.some((list) => list.some(({ images }) => images))) return conversation;
  const changeTurn = (turn: Message): Message => (turn.images ? { ...turn, images: turn.images.map(change) } : turn);
  const [shared, chosen, rejected] = lists.map((list) => list.map(changeTurn));
  return { ...conversation, messages: shared, ...(preference && { preference: { chosen, rejected } }) };
}

export function isUrl(source: MessageImage["source"]): boolean {
  return isText(source) && /^[a-z][a-z\d+.-]+:\/\//i.test(source) && !source.startsWith("file://");
}

/**
 * A dataset comes from a stranger, and what it names ends up in a model. So a URL is never fetched, and a file is read
 * only if it truly lies, links followed, in the dataset's folder or in `imageRoot`.
 */
export function pictureFinder({
  imageRoot,
}: ImageRootOptions): (source: MessageImage["source"], datasetFile: string) => string | Uint8Array {
  if (imageRoot !== undefined && !statSync(imageRoot, { throwIfNoEntry: false })?.isDirectory()) {
    throw optionError(phrase`${option("imageRoot", imageRoot)} is not a folder`);
  }
  const foldersByFile = new Map<string, { bases: string[]; allowed: string[] }>();

  function foldersOf(file: string): { bases: string[]; allowed: string[] } {
    const isFile = existsSync(file);
    const given = [...(imageRoot === undefined ? [] : [imageRoot]), isFile ? dirname(file) : "."];
    const bases = given.map(realPath);
    // In the hub's cache, the dataset and its pictures are all links into one other folder.
    const linked =
      isFile && existsSync(join(dirname(realpathSync(file)), "..", "snapshots")) ? [dirname(realpathSync(file))] : [];
    const folders = { bases, allowed: [...bases, ...given, ...linked].map((folder) => join(resolve(folder), sep)) };
    foldersByFile.set(file, folders);
    return folders;
  }

  // Pictures share folders, and following a folder's links is the slowest step, so the last one is remembered.
  let lastFolder = { given: "", real: "" };

  /** Where a file truly lies, if the path leads to one. */
  function realFile(path: string): string | undefined {
    try {
      const status = lstatSync(path);
      if (status.isSymbolicLink()) return statSync(path).isFile() ? realpathSync(path) : undefined;
      const given = dirname(path);
      if (given !== lastFolder.given) lastFolder = { given, real: realpathSync(given) };
      return status.isFile() ? join(lastFolder.real, basename(path)) : undefined;
    } catch {
      return undefined;
    }
  }

  return (source, file) => {
    if (!isText(source)) return source;
    if (source.startsWith("data:")) return decodeDataUrl(source);
    if (isUrl(source))
      throw dataError(
        phrase`the picture ${shown(source)} is a URL, which is never fetched. Download it, and give its path`,
      );
    const { bases, allowed } = foldersByFile.get(file) ?? foldersOf(file);
    const isAllowed = (path: string): boolean => allowed.some((folder) => path.startsWith(folder));
    const name = source.startsWith("file://") ? source.slice("file://".length) : source;
    const paths = bases.map((base) => resolve(base, name));
    const inside = paths.filter(isAllowed);
    if (inside.length === 0) throw outsideError(source, paths[paths.length - 1]);
    for (const path of inside) {
      const real = realFile(path);
      if (real === undefined) continue;
      if (isAllowed(real)) return path;
      throw outsideError(source, real);
    }
    const remedy = isAbsolute(name)
      ? phrase`Mend its path`
      : phrase`Mend its path, or give its folder as ${option("imageRoot")}`;
    throw pictureError(phrase`the picture ${shown(source)} is not a file in ${bases.join(" or ")}. ${remedy}`);
  };
}

/** A fault of the picture's file, not of the row: it may be gone in a later run. */
function pictureError(message: Phrase): PipelineError {
  return new PipelineError("invalid-picture", message);
}

function outsideError(source: string, path: string): Error {
  const remedy = phrase`Allow its folder, as in ${option("imageRoot", dirname(path))}`;
  return pictureError(phrase`the picture ${shown(source)} is outside the dataset's folder. ${remedy}`);
}

/** A long path loses its start, since its end names the file. */
function shown(source: string): string {
  return JSON.stringify(source.length > 200 ? `…${source.slice(-200)}` : source);
}

function decodeDataUrl(url: string): Uint8Array {
  const comma = url.indexOf(",");
  if (url.slice(0, comma).endsWith(";base64")) return Buffer.from(url.slice(comma + 1), "base64");
  throw dataError(phrase`the picture ${quote(url)} is a data: URL that is not in base 64`);
}
