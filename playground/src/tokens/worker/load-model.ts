import { isProblem } from "@x/contracts";
import { LOADING_OPTIONS, readTyped } from "@x/pipeline/web";
import { createTokenizer, fetchTokenizer, type PretrainedTokenizer, readTokenizer } from "@x/tokenizer-adapter";
import THINKING_TEMPLATE from "../../../../examples/thinking.jinja?raw";
import { hasLogin, type LoadedModel, type ModelSource, nameOf } from "../model-source.js";

export type OpenModel = Omit<LoadedModel, "source"> & { readonly tokenizer: PretrainedTokenizer };

const EXAMPLE_FILES: Record<string, string> = import.meta.glob("../../../../examples/tokenizer/*", {
  query: "?raw",
  import: "default",
  eager: true,
});

export async function loadModel(
  source: ModelSource,
  onProgress: (text: string, share?: number) => void,
): Promise<OpenModel> {
  const options = readTyped(LOADING_OPTIONS, source.typed);
  const name = nameOf(source);
  if (source.kind === "files") return readFiles(source, options);
  if (source.kind === "example") {
    const files = Object.fromEntries(
      Object.entries(EXAMPLE_FILES).map(([path, text]) => [path.split("/").at(-1), text]),
    );
    if (source.thinks) files["chat_template.jinja"] = THINKING_TEMPLATE;
    const tokenizer = createTokenizer(files, { followConfig: options.followConfig === true });
    return { tokenizer, name, argument: "examples/tokenizer" };
  }
  if (hasLogin(source)) throw new Error("The hub address must have no user or password. Give an access token instead.");
  const tokenizer = await fetchTokenizer(source.name, {
    ...options,
    token: source.token,
    endpoint: source.endpoint,
    onProgress: ({ file, loaded, total }) =>
      onProgress(`Loading ${source.name}: ${file}…`, total && loaded < total ? loaded / total : undefined),
  });
  return { tokenizer, name, argument: source.name };
}

/** A folder that has no tokenizer's files of its own is read by its GGUF file. */
async function readFiles(source: Extract<ModelSource, { kind: "files" }>, options: object): Promise<OpenModel> {
  const { files, folder } = source;
  const alone = async (file: File): Promise<OpenModel> => {
    const name = folder === undefined ? file.name : `${folder}/${file.name}`;
    return { tokenizer: await readTokenizer(file, options), name, argument: `./${name}` };
  };
  if (files.length === 1) return alone(files[0]);
  try {
    const tokenizer = await readTokenizer(files, options);
    const name = folder ?? (await nameInConfig(files)) ?? nameOf(source);
    return { tokenizer, name, argument: folder === undefined ? undefined : `./${folder}` };
  } catch (error) {
    // A picture model's projector is a GGUF file too, and has no tokenizer.
    const gguf = files.find(({ name }) => /\.gguf$/i.test(name) && !/mmproj/i.test(name));
    if (gguf && isProblem(error)) return alone(gguf);
    throw error;
  }
}

async function nameInConfig(files: readonly File[]): Promise<string | undefined> {
  for (const file of files.filter(({ name }) => /^(?:tokenizer_)?config\.json$/.test(name))) {
    const name = /"_?name_or_path"\s*:\s*"([^"\\]+)"/.exec(await file.text())?.[1];
    if (name) return name;
  }
  return undefined;
}
