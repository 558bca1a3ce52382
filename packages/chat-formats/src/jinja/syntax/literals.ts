import { makeFloat, makeInteger, type Value } from "../values/value.js";
import { syntaxError, type Token } from "./lex.js";

const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/gs;
const ESCAPED: Readonly<Record<string, string>> = {
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

export const CONSTANTS: ReadonlyMap<string, Value> = new Map<string, Value>([
  ["true", true],
  ["True", true],
  ["false", false],
  ["False", false],
  ["none", null],
  ["None", null],
]);

export function readString({ text, position }: Token): string {
  return text
    .slice(1, -1)
    .replace(ESCAPE, (whole, octal?: string, byte?: string, unit?: string, point?: string, other = "") => {
      if (other === "")
        return String.fromCodePoint(Number.parseInt(octal ?? byte ?? unit ?? point ?? "", octal ? 8 : 16));
      if ("xuUN".includes(other)) throw syntaxError(`the escape ${whole} cannot be read`, position);
      return ESCAPED[other] ?? whole;
    });
}

export function readNumber({ text, position }: Token): Value {
  const digits = text.replaceAll("_", "");
  if (Number.isNaN(Number(digits)) || digits.length > 4300) throw syntaxError("the number cannot be read", position);
  return /^\d+[.e]/i.test(digits) ? makeFloat(Number(digits)) : makeInteger(BigInt(digits));
}
