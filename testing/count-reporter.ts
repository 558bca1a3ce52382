import type { Reporter, TestModule } from "vitest/node";

/** Ends a run with one plain line of counts, for logs that are read by a program. */
export default class CountReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const count = (state: "passed" | "failed" | "skipped"): number =>
      modules.flatMap((module) => [...module.children.allTests(state)]).length;
    const unloaded = modules.filter((module) => module.errors().length > 0).length;
    console.log(`${count("passed")} passed, ${count("failed") + unloaded} failed, ${count("skipped")} skipped`);
  }
}
