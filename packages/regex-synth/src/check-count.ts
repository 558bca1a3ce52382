import { type OptionChecks, optionChecks } from "@x/contracts";
import { RegexError } from "./regex-error.js";

export const check: OptionChecks = /* @__PURE__ */ optionChecks(RegexError);

export function checkCount(name: string, value: number, least: number, most?: number): number {
  return check.count(name, value, least, most);
}
