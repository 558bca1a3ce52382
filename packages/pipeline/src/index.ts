export { type AuditRowsOptions, auditRows } from "./jobs/audit.js";
export { type ChatOptions, prepareChat } from "./jobs/chat.js";
export { type DecodeCodeOptions, decodeCode } from "./jobs/code/decode.js";
export { type EncodeCodeOptions, encodeCode } from "./jobs/code/encode.js";
export { type MeasureCodeOptions, measureCode } from "./jobs/code/stats.js";
export { type ConvertOptions, convertChat } from "./jobs/convert.js";
export { type DecodeTextsOptions, decodeTexts } from "./jobs/decode.js";
export { type EncodeTextsOptions, encodeTexts } from "./jobs/encode.js";
export { type PrepareOptions, prepareRecipe, type RecipeReport } from "./jobs/prepare.js";
export { type PretrainOptions, preparePretraining } from "./jobs/pretrain.js";
export { type PromptsOptions, preparePrompts } from "./jobs/prompts.js";
export { type AnswerOptions, type AnswerReport, answerQuestions } from "./jobs/qa/answer.js";
export { prepareQa, type QaOptions } from "./jobs/qa/features.js";
export { type ScoreAnswersOptions, scoreAnswers } from "./jobs/qa/score.js";
export { generateRegexDataset, type RegexDatasetOptions } from "./jobs/regex/dataset.js";
export { type RegexExamplesOptions, writeRegexExamples } from "./jobs/regex/examples.js";
export {
  type ExtractSpansOptions,
  extractSpans,
  type LearnExtractorOptions,
  learnExtractor,
} from "./jobs/regex/extract.js";
export { type RankCandidatesOptions, rankRegexCandidates } from "./jobs/regex/rank.js";
export { type SynthesizeTasksOptions, synthesizeTasks } from "./jobs/regex/synth.js";
export { type RenderOptions, renderChat } from "./jobs/render.js";
export { type ShowRowsOptions, showRows } from "./jobs/show.js";
export { type ChatStatistics, type MeasureChatOptions, measureChat } from "./jobs/stats.js";
export { prepareTags, type TagsOptions, type TagsReport } from "./jobs/tags/tags.js";
export { type DescribeTemplateOptions, describeTemplate } from "./jobs/template.js";
export { PipelineError } from "./pipeline-error.js";
export type { Manifest } from "./recipe/manifest.js";
export { type Recipe, type RecipeDataset, recipeSchema } from "./recipe/recipe.js";
export type { Report, RowNotice } from "./run/report.js";
export type { Progress, RunOptions } from "./run/run.js";
