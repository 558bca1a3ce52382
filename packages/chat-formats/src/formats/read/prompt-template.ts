// The `prompt` option: a Jinja template over a row's columns, which gives the user's turn.
import { type JsonValue, jsonObject, option, phrase } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import { compileJinja, compileRowTemplate } from "../../jinja/compile.js";
import { namesIn, nodesIn } from "../../jinja/syntax/tree.js";
import { describe, describeNames, invalidRow } from "../describe.js";
import type { Fields } from "./fields.js";

/** Renders the user's turn, and takes the columns that it uses. */
export type PromptTemplate = (row: Fields) => string;

/** A shell passes `\n` on as two characters. Inside a tag, after a backslash or in LaTeX's `\neq`, it is no line break. */
const TAG_OR_BREAK =
  /\{%-?\s*raw\s*-?%\}.*?endraw\s*-?%\}|\{\{.*?\}\}|\{%.*?%\}|\\\\|\\n(?!(?:eq?|u|i|eg|abla|ot|otin|ewline|leq|geq|mid)\b)/gs;

export function compilePromptTemplate(typed: string): PromptTemplate {
  const source = typed.replace(TAG_OR_BREAK, (found) => (found === "\\n" ? '{{ "\\n" }}' : found));
  const { columns, render } = compile(source);
  const optional = testedNames(source);
  return (row) => {
    const cells = columns.flatMap((column): [string, JsonValue][] => {
      const value = row.takeKey(column) ?? undefined;
      if (value !== undefined) return [[column, value]];
      if (optional.has(column)) return [];
      // Jinja would print nothing for it, and a misspelt name would go unseen.
      const remedy = `If some rows lack it, write {{ ${column} | default("") }}`;
      throw invalidRow(
        phrase`${option("prompt")} uses ${describe(column)}, for which the row has no value. Its columns are ${describeNames(row.keys)}. ${remedy}`,
      );
    });
    return render(jsonObject(cells));
  };
}

function compile(source: string): ReturnType<typeof compileRowTemplate> {
  try {
    return compileRowTemplate(source);
  } catch (error) {
    throw new ChatError("invalid-option", phrase`${option("prompt")} is not valid Jinja: ${(error as Error).message}`, {
      cause: error,
    });
  }
}

/** The names that a template tests or gives a default, and so expects some rows to lack. */
function testedNames(source: string): Set<string> {
  const tests = nodesIn(compileJinja(source).tree).flatMap((node) => {
    if (node.kind === "if") return node.branches.map(({ test }) => test);
    if (node.kind === "conditional") return [node.test];
    if (node.kind === "or") return [node.left];
    return node.kind === "filter" && ["default", "d"].includes(node.filter.name) ? [node.subject] : [];
  });
  return namesIn(tests, "name");
}
