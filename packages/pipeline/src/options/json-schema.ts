import * as v from "valibot";
import { describeOption, type OptionTable } from "./option.js";
import { hyphenate, spellKey } from "./spelling.js";

/** The keys that a file may have for a table's options, each with its help. */
export function storedSchemaOf(table: OptionTable): v.GenericSchema {
  const entries = Object.entries(table).flatMap(([name, declared]) => {
    const { stored, form, need } = declared;
    if (!stored) return [];
    // A list of one may be written without its brackets.
    const value = form === "list" ? v.union([v.string(), stored]) : stored;
    const described = v.pipe(value, v.description(describeOption(declared, spellKey)));
    return [[hyphenate(name), need === "required" ? described : v.optional(described)]];
  });
  return v.strictObject(Object.fromEntries(entries));
}

/** The JSON Schema of a table of options, whose keys have hyphens as flags do. */
export async function jsonSchemaOf(table: OptionTable): Promise<Record<string, unknown>> {
  const { toJsonSchema } = await import("@valibot/to-json-schema");
  return { ...toJsonSchema(storedSchemaOf(table)) };
}
