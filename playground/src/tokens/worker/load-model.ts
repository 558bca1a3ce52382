import { createTokenizer, fetchTokenizer, type PretrainedTokenizer, readTokenizer } from "@x/tokenizer-adapter";
import type { Settings } from "../controls.js";
import type { ModelSource } from "../model-source.js";

const EXAMPLE_FILES: Record<string, string> = import.meta.glob("../../../../examples/tokenizer/*", {
  query: "?raw",
  import: "default",
  eager: true,
});

export async function loadModel(
  source: ModelSource,
  settings: Settings,
  onProgress: (text: string, share?: number) => void,
): Promise<PretrainedTokenizer> {
  const followConfig = settings.followConfig !== undefined;
  if (source.kind === "files") return readTokenizer(source.files, { followConfig });
  if (source.kind === "example") {
    const files = Object.entries(EXAMPLE_FILES).map(([path, text]) => [path.split("/").at(-1), text]);
    return createTokenizer(Object.fromEntries(files), { followConfig });
  }
  return fetchTokenizer(source.name, {
    followConfig,
    revision: settings.revision?.trim(),
    token: settings.token?.trim(),
    endpoint: settings.endpoint?.trim(),
    onProgress: ({ file, loaded, total }) =>
      onProgress(`Loading ${source.name}: ${file}…`, total && loaded < total ? loaded / total : undefined),
  });
}
