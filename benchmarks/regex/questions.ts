// A simulated user who knows the target, and answers truthfully until the questions end.
import { isConsistent, startInterview, type Task } from "@x/regex-synth";
import { judgeOf } from "./tasks.js";

export function answerQuestions(task: Task): {
  readonly questions: number;
  readonly isRight: boolean;
  readonly score: number;
} {
  let interview = startInterview(task.examples);
  let questions = 0;
  for (; interview.question !== undefined; questions++) {
    const text = interview.question;
    interview = interview.answer([text, isConsistent(`(?a)${task.target}`, [[text, "+"]]) ? "+" : "-"]);
  }
  const [{ pattern, score }] = interview.candidates;
  return { questions, isRight: judgeOf(task)(pattern), score };
}
