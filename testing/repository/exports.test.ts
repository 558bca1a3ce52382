import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { REPOSITORY } from "../index.js";
import { LIBRARIES } from "./packages.js";

// Programs rely on every name in this file, so a name may be added to it but never taken out.
const PROMISED = JSON.parse(readFileSync(join(import.meta.dirname, "fixtures/promised.json"), "utf8"));
const ENTRIES = Object.assign({}, ...LIBRARIES.map(({ entries }) => entries));

function expectPromised(found, promised = []) {
  expect(
    promised.filter((name) => !found.includes(name)),
    "promised, but gone",
  ).toEqual([]);
  expect(
    found.filter((name) => !promised.includes(name)),
    "new: add it to promised.json",
  ).toEqual([]);
}

describe("libraries", () => {
  const { config } = ts.readConfigFile(join(REPOSITORY, "tsconfig.json"), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, REPOSITORY);
  const program = ts.createProgram(Object.values(ENTRIES), options);
  const checker = program.getTypeChecker();

  test("every entry is still there", () => expectPromised(Object.keys(ENTRIES), Object.keys(PROMISED.exports)));

  describe.each(Object.entries(ENTRIES))("%s", (entry, file) => {
    const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));

    test("exports what it promised", () =>
      expectPromised(
        exported.map(({ name }) => name),
        PROMISED.exports[entry],
      ));

    test("documents every export", () => {
      const bare = exported.filter((symbol) => {
        const declared = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
        return declared.getDocumentationComment(checker).length === 0;
      });
      expect(bare.map(({ name }) => name)).toEqual([]);
    });
  });
});

test.each(Object.entries(PROMISED.commands))("%s keeps its flags and subcommands", (command, promised) => {
  const args = [join(REPOSITORY, "packages/cli/dist/main.js"), ...command.split(" ").slice(1), "--help"];
  const help = execFileSync(process.execPath, args, { encoding: "utf8" });
  const flags = help.match(/(?<=^ {2}(?:-\w, )?)--?[\w-]+(?![\w,-])/gm);
  const subcommands = /^Commands:\n((?: .*\n)*)/m.exec(help)?.[1].match(/(?<=^ {2})[\w-]+/gm) ?? [];
  expectPromised([...flags, ...subcommands], promised);
});
