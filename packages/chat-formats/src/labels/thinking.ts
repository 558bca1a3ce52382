// A row with reasoning must be trained after a prompt that lets the model think, and a row without any is best trained
// after one that does not make it. Where the template has a switch for that, and the user has left it alone, the row sets it.
import { type Notice, notice, option, phrase, toPhrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { ProbedTemplate, Switch } from "./probed-template.js";

/** A template as a training row has set it. */
export interface ThinkingMode {
  readonly template: ProbedTemplate;
  readonly thinking?: Switch;
  readonly notice?: Notice;
}

const modes = new WeakMap<ProbedTemplate, ThinkingMode[]>();

/** `reasons` is whether a trained turn of the row has reasoning. */
export function thinkingMode(template: ProbedTemplate, reasons: boolean): ThinkingMode {
  let known = modes.get(template);
  if (!known) {
    known = [];
    modes.set(template, known);
  }
  known[Number(reasons)] ??= chooseMode(template, reasons);
  return known[Number(reasons)];
}

function chooseMode(template: ProbedTemplate, reasons: boolean): ThinkingMode {
  const opens = (probed: ProbedTemplate): boolean => probed.thoughtAfter(probed.firstPrompt().tail) === "open";
  if (!reasons && !opens(template)) return { template };
  const switches = template.thinkingSwitches();
  const changesPrompt = (setting: Switch): boolean =>
    template.switched(setting).firstPrompt().text !== template.firstPrompt().text;

  const given = switches.find(({ name }) => template.loaded.given.has(name));
  if (given && reasons && changesPrompt(given)) throw switchedOff(given);
  if (given) return { template };

  const settings = switches.map(({ name, value }) => ({ name, value: reasons ? value : !value }));
  const thinking = settings.find((setting) => (reasons ? changesPrompt(setting) : !opens(template.switched(setting))));
  if (!thinking) return { template };
  const what = toPhrase(reasons ? "rows with reasoning" : "rows without reasoning");
  const setting = option("variables", { [thinking.name]: thinking.value });
  const message = phrase`${what} are trained with ${setting}, so serve the model with that template variable. To choose for all rows, set it yourself`;
  return {
    template: template.switched(thinking),
    thinking,
    notice: notice(reasons ? "thinking-on" : "thinking-off", message, { subject: thinking.name }),
  };
}

function switchedOff({ name }: Switch): ChatError {
  const remedy = phrase`Leave that variable out, or train without the reasoning with ${option("reasoning", "drop")}`;
  return new ChatError(
    "content-dropped",
    phrase`the row has reasoning, but ${toPhrase(name)} switches thinking off. ${remedy}`,
  );
}
