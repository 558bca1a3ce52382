// Options that change only how a result is printed.
import { SWITCH } from "./kinds.js";
import { optional } from "./option.js";

export const JSON_OPTIONS = { json: optional(SWITCH, "print one JSON object") };

export const COLOR_OPTIONS = {
  color: optional(SWITCH, "use colours", {
    otherwise: "on a terminal, unless NO_COLOR is set",
    whenOff: "mark tokens with brackets instead",
  }),
};
