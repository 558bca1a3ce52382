import type { Typed } from "@x/pipeline/web";

/** Where the tokenizer comes from. */
export type ModelOrigin =
  | { readonly kind: "example"; readonly thinks?: boolean }
  | { readonly kind: "hub"; readonly name: string; readonly token?: string; readonly endpoint?: string }
  | { readonly kind: "files"; readonly files: readonly File[]; readonly folder?: string };

/** An origin, with the options that it is loaded with. The command has these, whatever has been typed since. */
export type ModelSource = ModelOrigin & { readonly typed: Typed };

export interface LoadedModel {
  readonly source: ModelSource;
  readonly name: string;
  /** What `--tokenizer` is given. A browser does not tell the folder of files that were picked one by one. */
  readonly argument?: string;
}

/** Whether the hub's address holds a user or a password, which must be neither quoted nor kept. */
export function hasLogin(origin: ModelOrigin): boolean {
  return origin.kind === "hub" && /^(?:[^/]*\/\/)?[^/]*@/.test(origin.endpoint ?? "");
}

/** What a model is called until its files are read. */
export function nameOf(source: ModelSource): string {
  if (source.kind === "example") return `the example tokenizer${source.thinks ? " with a thinking template" : ""}`;
  if (source.kind === "hub") return source.typed.revision ? `${source.name} at ${source.typed.revision}` : source.name;
  const [first, ...others] = source.files;
  return source.folder ?? (others.length > 0 ? `${first.name} and ${others.length} more` : first.name);
}
