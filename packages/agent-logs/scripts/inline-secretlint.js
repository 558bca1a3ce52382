// Secretlint's rules import Node's modules to read a key's file, and we give them no files. They are compiled in without
// those imports, and with their licence, so that they run in a browser and in any version of Node.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** @type {import("esbuild").Plugin} */
export const inlineSecretlint = {
  name: "inline-secretlint",
  setup(build) {
    build.onResolve({ filter: /^@secretlint\// }, ({ path }) => ({ path: fileURLToPath(import.meta.resolve(path)) }));
    build.onLoad({ filter: /secretlint-rule-preset-recommend.module.index\.js$/ }, ({ path }) => {
      const licence = readFileSync(path.replace(/module.index\.js$/, "LICENSE"), "utf8");
      const rules = readFileSync(path, "utf8")
        .replace("import path from 'node:path';", "const path = {};")
        .replace(/import\(['"]node:\w+['"]\)/g, "({})")
        .replaceAll("Function('return this')()", "globalThis");
      return { contents: `/*! secretlint\n${licence}*/\n${rules}` };
    });
  },
};
