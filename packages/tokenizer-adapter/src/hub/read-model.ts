// Which files of a model on the hub make up its tokenizer. Node and a browser differ only in how they get one file.
import { isProblem, notice, phrase } from "@x/contracts";
import { templateName } from "../pretrained/chat-templates.js";
import { TEMPLATE_FOLDER } from "../pretrained/tokenizer-files.js";
import { type ReadFile, readFolder } from "../sources/open-files.js";
import type { TokenizerNotice } from "../tokenizer-error.js";
import { readListing } from "./hub-names.js";

/** The path, under the hub's address, of the list of a model's named templates. */
export function templatesPath(model: string, revision: string): string {
  return `api/models/${model}/tree/${encodeURIComponent(revision)}/${TEMPLATE_FOLDER}`;
}

/** `listing` is the hub's answer at `templatesPath`. Few models have named templates, so its failure stops nothing. */
export async function readModel(
  read: ReadFile,
  listing: Promise<Uint8Array | undefined>,
  notices: TokenizerNotice[],
): Promise<Record<string, Uint8Array>> {
  let templates: string[] = [];
  try {
    const content = await listing;
    templates = content ? readListing(content).map(({ path }) => path) : [];
  } catch (error) {
    if (!isProblem(error)) throw error;
    notices.push(
      notice("missing-file", phrase`The model's named chat templates, if it has any, are left out. ${error.phrase}`),
    );
  }
  return readFolder(read, templates.filter(templateName));
}
