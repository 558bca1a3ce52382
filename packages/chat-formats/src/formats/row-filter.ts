// Choosing rows by a Jinja expression over their columns.
//
// A table holds every cell as text, or pads a row with nulls. The same expression must choose the same rows from any file,
// so how it uses a column decides how the column's cells are read.
import { isProblem, type JsonValue, jsonObject, option, optionChecks, phrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import { compileJinja, compileRowTemplate } from "../jinja/compile.js";
import { type Expression, type Node, nodesIn } from "../jinja/syntax/tree.js";
import { describe, invalidRow } from "./describe.js";
import { parseIfJson, readBoolean } from "./read/cells.js";
import { TOOL_COLUMNS, TURN_COLUMNS } from "./read/columns.js";
import { plainName } from "./read/fields.js";
import { fieldsOf } from "./read/reading.js";

/** What an expression says of one row. */
export interface RowVerdict {
  readonly passes: boolean;
  /** The columns that the expression counts on, and the row lacks. If every row lacks one, its name is wrong. */
  readonly missing: readonly string[];
}

/** Tests rows against one expression. */
export interface RowFilter {
  /** The columns that it reads. */
  readonly columns: readonly string[];
  /** A row with no value to compare does not pass. It throws a `ChatError` if the expression fails for another reason. */
  test(row: unknown): RowVerdict;
}

/**
 * Compiles a Jinja expression over a row's columns.
 *
 * @example
 * createRowFilter("reward > 0 and messages|length < 200").test({ reward: "1", messages: [] }).passes; // true
 */
export function createRowFilter(where: string): RowFilter {
  const given = optionChecks(ChatError).text("where", where);
  const source = `{% if ${given.replace(/^\s*\{\{(.*)\}\}\s*$/s, "$1")} %}1{% endif %}`;
  const { columns, render } = compile(source);
  const uses = findUses(nodesIn(compileJinja(source).tree));

  function readCell(column: string, cell: JsonValue | undefined): JsonValue {
    if (typeof cell !== "string") return cell ?? null;
    if (uses.withFields.has(column) || LIST_COLUMNS.includes(plainName(column))) return parseIfJson(cell) || null;
    return uses.asText.has(column) ? cell : readScalar(cell);
  }

  function test(row: unknown): RowVerdict {
    const fields = fieldsOf(Array.isArray(row) ? { messages: row } : (row as JsonValue), "a row");
    const missing: string[] = [];
    const cells = columns.flatMap((column): [string, JsonValue][] => {
      const cell = fields.takeKey(column);
      if (cell === undefined && !uses.withDefault.has(column) && !uses.tested.has(column)) missing.push(column);
      const value = readCell(column, cell);
      return value === null && uses.withDefault.has(column) ? [] : [[column, value]];
    });
    try {
      return { passes: render(jsonObject(cells)) === "1", missing };
    } catch (error) {
      if (!isProblem(error, "template-failed")) throw error;
      if (cells.some(([, value]) => value === null)) return { passes: false, missing };
      const values = cells.map(([column, value]) => `${column} is ${describe(value)}`).join(", ");
      throw invalidRow(phrase`${option("where")} fails, as ${values || "it stands"}: ${reasonOf(error)}`);
    }
  }

  return { columns, test };
}

const LIST_COLUMNS: readonly string[] = [...TURN_COLUMNS, ...TOOL_COLUMNS];

function compile(source: string): ReturnType<typeof compileRowTemplate> {
  try {
    return compileRowTemplate(source);
  } catch (cause) {
    if (!isProblem(cause)) throw cause;
    const example = `reward > 0 and model == "big"`;
    const message = phrase`${option("where")} is no Jinja expression: ${reasonOf(cause)}. Write one such as: ${example}`;
    throw new ChatError("invalid-option", message, { cause });
  }
}

/** The engine's line and column would count the tag that is put around the expression. */
function reasonOf({ message }: { message: string }): string {
  return message.replace(/^the template .*? at line \d+, column \d+: /, "").replace('"%}"', "its end");
}

function readScalar(text: string): JsonValue {
  const word = text.trim();
  if (word === "") return null;
  if (/^-?\d{16,}$/.test(word)) return BigInt(word);
  return /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(word) ? Number(word) : (readBoolean(word) ?? text);
}

type Uses = Record<"asText" | "withFields" | "withDefault" | "tested", Set<string>>;

const NUMBER_FILTERS = ["default", "d", "abs", "round", "int", "float"];

function findUses(nodes: readonly Node[]): Uses {
  const uses: Uses = { asText: new Set(), withFields: new Set(), withDefault: new Set(), tested: new Set() };
  function add(use: keyof Uses, node: Expression): void {
    if (node.kind === "name") uses[use].add(node.name);
    else if (node.kind === "filter" && isDefault(node.filter.name)) add(use, node.subject);
  }
  const isDefault = (filter: string): boolean => filter === "default" || filter === "d";
  const isText = (node: Expression): boolean =>
    node.kind === "list" || node.kind === "tuple"
      ? node.items.some(isText)
      : node.kind === "literal" && typeof node.value === "string";
  const methods = new Set(nodes.map((node) => (node.kind === "call" ? node.callee : undefined)));

  for (const node of nodes) {
    if (node.kind === "attribute") add(methods.has(node) && node.name !== "get" ? "asText" : "withFields", node.owner);
    else if (node.kind === "item") add("withFields", node.owner);
    else if (node.kind === "slice") add("asText", node.owner);
    else if (node.kind === "filter" && isDefault(node.filter.name)) add("withDefault", node.subject);
    else if (node.kind === "filter" && !NUMBER_FILTERS.includes(node.filter.name)) add("asText", node.subject);
    else if (node.kind === "test") add(node.test.name.endsWith("defined") ? "withDefault" : "tested", node.subject);
    else if (node.kind === "binary" && (node.operator === "~" || isText(node.left) || isText(node.right))) {
      for (const side of [node.left, node.right]) add("asText", side);
    } else if (node.kind === "compare") {
      const operands = [node.first, ...node.links.map(({ operand }) => operand)];
      const searches = node.links.some(({ operator, operand }) => operator.endsWith("in") && operand.kind === "name");
      if (operands.some(isText) || searches) for (const operand of operands) add("asText", operand);
    }
  }
  return uses;
}
