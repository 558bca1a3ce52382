// Writes the source of Python's functions from the registry. It runs as the wheel is built, so they are never out of date.
import { describeOption, JOBS, jsonSchemaOf, type Option, type OptionTable } from "@x/pipeline";
import cli from "../packages/cli/package.json" with { type: "json" };
import { spell } from "../packages/contracts/src/index.js";
import { ENCODER_OPTIONS } from "../packages/pipeline/src/bridge/encoder.js";
import { keywordOf, keywordTable, spellKeyword } from "../packages/pipeline/src/bridge/keywords.js";

interface Schema {
  readonly type?: string;
  readonly enum?: readonly string[];
  readonly items?: Schema;
  readonly anyOf?: readonly Schema[];
}

interface Parameter {
  readonly name: string;
  readonly type: string;
  readonly option: Option;
}

const TYPES: Readonly<Record<string, string>> = {
  string: "str",
  integer: "int",
  number: "float",
  boolean: "bool",
  object: "Mapping[str, object]",
};

/** These take more in a script than in a file. */
const OWN_TYPES: Readonly<Record<string, string>> = {
  inputs: "Inputs",
  tools: "PathLike | Sequence[Mapping[str, object]]",
  recipe: "PathLike | Mapping[str, object]",
};

const HEAD = `"""A function for each job. This file is generated from the jobs' declarations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from ._inputs import Inputs, PathLike
from ._report import Report
from ._run import run_job`;

export async function writePythonJobs(): Promise<string> {
  const names = JOBS.map(({ declaration }) => declaration.name.replaceAll(/\W/g, "_"));
  const blocks = [`${HEAD}\n\n__all__ = ${JSON.stringify(names)}\n__version__ = "${cli.version}"`];
  for (const [at, { declaration }] of JOBS.entries()) {
    const parameters = await parametersOf(keywordTable(declaration));
    const signature = [
      ...parameters.filter(({ option }) => option.isArgument).map(declare),
      "*",
      ...parameters.filter(({ option }) => !option.isArgument).map(declare),
    ];
    const help = parameters.map(({ name, option }) => `    ${name}: ${describeOption(option, spellKeyword)}`);
    const details = spell(declaration.details ?? "", spellKeyword);
    const paragraphs = [`${declaration.help}.`, details, ["Args:", ...help].join("\n")].filter(Boolean);
    const body = `"""${paragraphs.join("\n\n").replaceAll(/["\\]/g, "\\$&")}\n"""\nreturn run_job("${declaration.name}", locals())`;
    blocks.push(`def ${names[at]}(\n${indent(signature.join(",\n"))},\n) -> Report:\n${indent(body)}`);
  }
  const { tokenizer: _, ...keywords } = ENCODER_OPTIONS;
  const fields = (await parametersOf(keywords)).map(({ name, type }) => `${name}: ${type} | None`);
  blocks.push(`class EncoderOptions(TypedDict, total=False):\n${indent(fields.join("\n"))}`);
  return `${blocks.join("\n\n\n")}\n`;
}

async function parametersOf(table: OptionTable): Promise<Parameter[]> {
  const parameters: Parameter[] = [];
  for (const [name, option] of Object.entries(table)) {
    const schema = (await jsonSchemaOf({ value: { ...option, form: "value" } })) as { properties: { value?: Schema } };
    const type = OWN_TYPES[name] ?? typeOf(schema.properties.value ?? {}, option.path !== undefined);
    parameters.push({ name: keywordOf(name), type, option });
  }
  return parameters;
}

function typeOf({ type = "", enum: choices, items, anyOf }: Schema, isPath: boolean): string {
  if (choices) return `Literal${JSON.stringify(choices)}`;
  if (anyOf) return anyOf.map((one) => typeOf(one, isPath)).join(" | ");
  if (type === "array") return `Sequence[${typeOf(items ?? {}, isPath)}]`;
  return type === "string" && isPath ? "PathLike" : (TYPES[type] ?? "object");
}

function declare({ name, type, option }: Parameter): string {
  return option.need === "required" ? `${name}: ${type}` : `${name}: ${type} | None = None`;
}

function indent(text: string): string {
  return text.replaceAll(/^(?=.)/gm, "    ");
}
