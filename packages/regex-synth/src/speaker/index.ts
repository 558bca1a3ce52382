export {
  type GenerateOptions,
  generateTasks,
  samplePatterns,
  sampleTask,
  type Task,
  type TaskOptions,
} from "./generate-tasks.js";
export { type RankExamplesOptions, type RankedExample, rankExamples } from "./rank-examples.js";
export { splitPatterns } from "./split-patterns.js";
export { nextExample, type TeachOptions, teach } from "./teach.js";
