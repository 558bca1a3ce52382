// What the code jobs read: source files, each as one row, and datasets that have a column of code.
import { extname } from "node:path";
import type { Language } from "@x/codegeex-tokenizer";
import { option, phrase } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { isText } from "../../options/kinds.js";
import type { SourceOptions } from "../../options/sources.js";
import { dataError } from "../../pipeline-error.js";
import { textColumn } from "../../run/columns.js";
import type { JobInput, JobThread } from "../../run/mapping.js";

export interface SourceReader {
  readonly input: JobInput;
  codeOf(row: Row, file: string): string;
  isSourceFile(file: string): boolean;
  /** A language that CodeGeeX does not know has no tag. Its name is then the row's, the file's extension, or `other`. */
  languageOf(row: Row, file: string): Pick<Language, "name"> & Partial<Language>;
}

/** Dataset files give their rows, and each source file is one row. */
export async function openSourceReader(
  options: SourceOptions,
  thread: JobThread,
  otherColumns: readonly string[] = [],
): Promise<SourceReader> {
  const { findLanguage } = await import("@x/codegeex-tokenizer");
  const { column = "text", as, exclude, allFiles } = options;
  const sourceFiles = thread.received<Set<string>>("sourceFiles") ?? new Set<string>();
  thread.handOver("sourceFiles", () => sourceFiles);

  function languageOf(row: Row, file: string): ReturnType<SourceReader["languageOf"]> {
    const stated = [options.language, row.language, row.lang].find((name) => isText(name) && name.trim() !== "");
    if (isText(stated)) return findLanguage(stated) ?? { name: stated };
    // HumanEval-X names its problems as `Go/0`.
    const ofTask = isText(row.task_id) ? findLanguage(row.task_id.split("/")[0]) : undefined;
    const path = sourceFiles.has(file) ? file : row.path;
    const extension = isText(path) ? extname(path).toLowerCase() : "";
    return ofTask ?? findLanguage(extension) ?? { name: extension || "other" };
  }

  function codeOf(row: Row, file: string): string {
    if (sourceFiles.has(file)) return textColumn(row, "text");
    if (column !== "text" || Object.hasOwn(row, column)) return textColumn(row, column);
    const names = Object.keys(row).slice(0, 12).join(", ");
    throw dataError(
      phrase`there is no "text" column. Name the one to read with ${option("column")}; the row has: ${names}`,
    );
  }

  const columns = [column, "language", "lang", "task_id", "path", ...otherColumns];
  const input = {
    columns,
    trees: { as, exclude, allFiles, onTextFile: (name: string): void => void sourceFiles.add(name) },
  };
  return { input, codeOf, isSourceFile: (file) => sourceFiles.has(file), languageOf };
}
