import type { AnyCommand } from "../command.js";
import { audit } from "./audit.js";
import { chat } from "./chat.js";
import { codeDecode } from "./code/decode.js";
import { codeEncode } from "./code/encode.js";
import { codeStats } from "./code/stats.js";
import { convert } from "./convert.js";
import { decode } from "./decode.js";
import { encode } from "./encode.js";
import { prepare } from "./prepare.js";
import { pretrain } from "./pretrain.js";
import { prompts } from "./prompts.js";
import { qaAnswer } from "./qa/answer.js";
import { qaFeatures } from "./qa/features.js";
import { qaScore } from "./qa/score.js";
import { regexCheck } from "./regex/check.js";
import { regexDataset } from "./regex/dataset.js";
import { regexExamples } from "./regex/examples.js";
import { regexExtract } from "./regex/extract.js";
import { regexRank } from "./regex/rank.js";
import { regexSynth } from "./regex/synth.js";
import { render } from "./render.js";
import { show } from "./show.js";
import { stats } from "./stats.js";
import { tags } from "./tags.js";
import { template } from "./template.js";

/** Every command, in the order of `--help`. */
export const COMMANDS: readonly AnyCommand[] = [
  ...[chat, prepare, stats, prompts, convert, render, template, show, audit, encode, decode, pretrain, tags],
  ...[qaFeatures, qaAnswer, qaScore],
  ...[codeEncode, codeDecode, codeStats],
  ...[regexSynth, regexExtract, regexCheck, regexExamples, regexDataset, regexRank],
];
