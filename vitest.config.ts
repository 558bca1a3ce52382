import { fileURLToPath } from "node:url";
import { defaultExclude, defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { kernelDefinition } from "./scripts/compile-kernel.js";

const root: string = fileURLToPath(new URL(".", import.meta.url));

function project(name: string, include: string, exclude: string[], timeout: number): TestProjectInlineConfiguration {
  return {
    extends: true,
    test: {
      name,
      include: [include],
      exclude: [...defaultExclude, ".venv*/**", ...exclude],
      testTimeout: timeout,
      hookTimeout: timeout,
    },
  };
}

export default defineConfig({
  define: await kernelDefinition(),
  resolve: {
    // Tests run on the packages' sources, so a library's tests need no build.
    alias: [
      { find: "@x/testing/browser", replacement: `${root}testing/browser.ts` },
      { find: "@x/testing", replacement: `${root}testing/index.ts` },
      { find: /^@x\/([\w-]+)$/, replacement: `${root}packages/$1/src/index.ts` },
      { find: /^@x\/([\w-]+)\/([\w-]+)$/, replacement: `${root}packages/$1/src/$2.ts` },
    ],
  },
  test: {
    reporters: ["default", "./testing/count-reporter.ts"],
    setupFiles: ["testing/seed-property-tests.ts"],
    projects: [
      project("unit", "**/*.test.ts", ["**/*.{integration,heavy}.test.ts"], 60_000),
      project("integration", "**/*.integration.test.ts", [], 600_000),
      project("heavy", "**/*.heavy.test.ts", [], 1_800_000),
    ],
  },
});
