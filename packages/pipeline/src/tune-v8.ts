// V8's defaults suit a page that runs for hours. A job runs for seconds, with a small heap and a stream of short-lived
// rows.
import { setFlagsFromString } from "node:v8";

const FLAGS = [
  // The young generation reaches its full size at once, and the old one is not marked every few batches.
  "--semi-space-growth-factor=8",
  "--heap-growing-percent=300",
  // So little survives that waking more threads costs more than it saves.
  "--no-parallel-scavenge",
  // Each thread compiles its own code, and deep inlining and copies of loops take longer to compile than they gain.
  "--max-inlined-bytecode-size=100",
  "--max-inlined-bytecode-size-cumulative=200",
  "--no-turbo-loop-peeling",
  "--no-wasm-loop-unrolling",
];
/** The last that is known to have these flags. V8 prints an error for one that it lacks. */
const NEWEST_NODE = 24;

/** Sets V8 up for jobs, in the whole process. The command calls it; a job never does, since the process may be an app's. */
export function tuneV8(): void {
  const { node, bun, deno } = process.versions;
  if (!bun && !deno && Number.parseInt(node, 10) <= NEWEST_NODE) setFlagsFromString(FLAGS.join(" "));
}
