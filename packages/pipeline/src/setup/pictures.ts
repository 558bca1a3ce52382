// Which picture files may be read, and how the output names them.
import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { MessageImage } from "@x/chat-formats";
import { option, type Phrase, phrase, quote } from "@x/contracts";
import { pictureSize } from "@x/dataset-io";
import type { PictureFiles } from "../chat/pictures.js";
import type { ChatOptions } from "../options/chat.js";
import { isText } from "../options/kinds.js";
import { realPath, SCRATCH_TABLE } from "../outputs/paths.js";
import { dataError, optionError, PipelineError } from "../pipeline-error.js";

/** Pictures on disk. The output names each by its path from the output's folder. */
export function openPictureFiles({
  imageRoot,
  output,
  trainer,
}: Pick<ChatOptions, "imageRoot" | "output" | "trainer">): PictureFiles {
  const isFolder = isText(output) && (trainer !== undefined || /[/\\]$/.test(output));
  const isInMemory = !isText(output) || output === "-" || output.endsWith(SCRATCH_TABLE);
  const outputFolder = realPath(isInMemory ? "." : isFolder ? output : dirname(output));
  return {
    find: pictureFinder(imageRoot),
    sizeOf: pictureSize,
    nameOf: (path) => relative(outputFolder, path).split(sep).join("/"),
  };
}

export function isUrl(source: MessageImage["source"]): boolean {
  return isText(source) && /^[a-z][a-z\d+.-]+:\/\//i.test(source) && !source.startsWith("file://");
}

/**
 * A dataset comes from a stranger, and what it names ends up in a model. So a URL is never fetched, and a file is read
 * only if it truly lies, links followed, in the dataset's folder or in `imageRoot`.
 */
function pictureFinder(imageRoot: string | undefined): PictureFiles["find"] {
  if (imageRoot !== undefined && !statSync(imageRoot, { throwIfNoEntry: false })?.isDirectory()) {
    throw optionError(phrase`${option("imageRoot", imageRoot)} is not a folder`);
  }
  const foldersByFile = new Map<string, { bases: string[]; allowed: string[] }>();

  function foldersOf(file: string): { bases: string[]; allowed: string[] } {
    const isFile = existsSync(file);
    // Rows from a pipe or a script are the user's own, but the working folder is nothing to a row from the hub.
    const own = file.startsWith("hf://") ? [] : isFile ? dirname(file) : ".";
    const given = [imageRoot ?? [], own].flat();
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
    if (bases.length === 0) {
      const remedy = phrase`Download the dataset's pictures, and give their folder as ${option("imageRoot")}`;
      throw pictureError(phrase`the picture ${shown(source)} is a path in a dataset on the hub. ${remedy}`);
    }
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
