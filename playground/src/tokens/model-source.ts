import { plural } from "../wording.js";

/** Where the tokenizer comes from. */
export type ModelSource =
  | { readonly kind: "example" }
  | { readonly kind: "hub"; readonly name: string }
  | { readonly kind: "files"; readonly files: readonly File[] };

export function nameOf(source: ModelSource): string {
  if (source.kind === "example") return "the example tokenizer";
  if (source.kind === "hub") return source.name;
  const [first] = source.files;
  return source.files.length === 1 ? first.name : `the tokenizer in your ${plural(source.files.length, "file")}`;
}
