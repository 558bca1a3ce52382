// The options of the jobs that read source trees as well as rows.
import { choice, SWITCH, TEXT, TEXTS } from "./kinds.js";
import { type Given, optional, withDefault } from "./option.js";

export const DOCUMENT_OPTIONS = {
  column: withDefault(TEXT, "text", "the column of dataset rows that holds the text", { placeholder: "name" }),
  as: optional(choice("rows", "source"), "read the inputs as dataset rows or as source files", {
    otherwise: "by their names",
  }),
  exclude: optional(TEXTS, "files to pass over, as a line of .gitignore", { placeholder: "pattern" }),
  allFiles: optional(SWITCH, "read hidden files and node_modules too"),
};

export const SOURCE_OPTIONS = {
  ...DOCUMENT_OPTIONS,
  language: optional(TEXT, "the language of all the code", {
    otherwise: "each row's own, or its file's",
    placeholder: "name",
  }),
};

export type SourceOptions = Given<typeof SOURCE_OPTIONS>;
