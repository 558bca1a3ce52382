import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Options } from "tsup";
import { libraryBuild } from "../../tsup.base.js";

const build: Options = {
  ...libraryBuild("index", "web", "worker"),
  // Both copies of the package start the ESM worker. The shim tells the CommonJS copy where it is.
  shims: true,
  // Loading all of valibot would add 10 ms to each start, so the little that we use is compiled in, with its licence.
  noExternal: ["valibot"],
  esbuildPlugins: [
    {
      name: "valibot-licence",
      setup(esbuild): void {
        esbuild.onLoad({ filter: /[/\\]valibot[/\\]dist[/\\]index\.mjs$/ }, ({ path }) => ({
          contents: `/*! valibot\n${readFileSync(join(dirname(path), "../LICENSE.md"))}*/\n${readFileSync(path)}`,
        }));
      },
    },
  ],
};

export default build;
