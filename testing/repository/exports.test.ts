import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { REPOSITORY } from "../index.js";
import { LIBRARIES } from "./packages.js";

const ENTRIES = Object.assign({}, ...LIBRARIES.map(({ entries }) => entries));
const { config } = ts.readConfigFile(join(REPOSITORY, "tsconfig.json"), ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, REPOSITORY);
const program = ts.createProgram(Object.values(ENTRIES), options);
const checker = program.getTypeChecker();

test.each(Object.entries(ENTRIES))("%s documents every export", (_, file) => {
  const bare = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))).filter((symbol) => {
    const declared = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    return declared.getDocumentationComment(checker).length === 0;
  });
  expect(bare.map(({ name }) => name)).toEqual([]);
});
