import { type Candidate, type Example, nextQuestion, synthesize } from "@x/regex-synth";
import { messageOf } from "./element.js";

export interface Reply {
  readonly candidates: readonly Candidate[];
  readonly note: string;
}

function reply(examples: readonly Example[]): Reply {
  try {
    const candidates = examples.length === 0 ? [] : synthesize(examples, { top: 8 });
    const question = nextQuestion(candidates);
    return {
      candidates,
      note: question === undefined ? "" : `It would help most to know whether ${JSON.stringify(question)} matches.`,
    };
  } catch (error) {
    return { candidates: [], note: messageOf(error) };
  }
}

addEventListener("message", ({ data }: MessageEvent<Example[]>) => postMessage(reply(data)));
