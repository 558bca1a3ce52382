import { type OptionChecks, optionChecks } from "@x/contracts";
import { RegexError } from "./regex-error.js";

export const check: OptionChecks = /* @__PURE__ */ optionChecks(RegexError);
