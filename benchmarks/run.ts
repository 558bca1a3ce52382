// `npm run bench -- NAME [--data DIR] [--full]` runs benchmarks/NAME.ts on the built packages.
import { existsSync } from "node:fs";

const [name] = process.argv.splice(2, 1);
const benchmark: URL = new URL(`${name}.ts`, import.meta.url);
if (!existsSync(benchmark)) {
  console.error("Usage: npm run bench -- NAME [--data DIR] [--full]. docs/benchmarks.md lists the names.");
  process.exit(2);
}
await import(benchmark.href);
