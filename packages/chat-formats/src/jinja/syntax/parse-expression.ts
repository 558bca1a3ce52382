// Expressions, by recursive descent: one function for each level of precedence, from the loosest to the tightest.
import { syntaxError } from "../errors.js";
import { makeFloat, makeInteger } from "../values/value.js";
import type { Token, TokenStream } from "./lexer.js";
import type { Application, Arguments, BinaryOperator, Comparison, Expression, Link, Literal } from "./tree.js";

const BINARY_LEVELS: readonly (readonly string[])[] = [["+", "-"], ["~"], ["*", "/", "//", "%"], ["**"]];
const COMPARISONS: readonly Comparison[] = ["==", "!=", "<", "<=", ">", ">=", "in"];
const NONE: Expression = { kind: "literal", value: null };
const NO_ARGUMENTS: Arguments = { positional: [], named: [] };
const CONSTANTS: ReadonlyMap<string, Literal> = new Map(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);

/** An expression, or several with commas between them, which make a tuple. */
export function parseTuple(tokens: TokenStream, parseItem: typeof parseOr = parseExpression): Expression {
  const items = [parseItem(tokens)];
  if (!tokens.sees(",")) return items[0];
  while (tokens.takes(",") && tokens.token.kind !== "close" && !tokens.sees(")")) items.push(parseItem(tokens));
  return { kind: "tuple", items };
}

export function parseExpression(tokens: TokenStream): Expression {
  let expression = parseOr(tokens);
  while (tokens.takes("if")) {
    const test = parseOr(tokens);
    const ifFalse = tokens.takes("else") ? tokens.nested(() => parseExpression(tokens)) : undefined;
    expression = { kind: "conditional", test, ifTrue: expression, ifFalse };
  }
  return expression;
}

export function parseOr(tokens: TokenStream): Expression {
  return tokens.nested(() => parseLogic(tokens, "or", () => parseLogic(tokens, "and", () => parseNot(tokens))));
}

function parseLogic(tokens: TokenStream, kind: "and" | "or", parseSide: () => Expression): Expression {
  let left = parseSide();
  while (tokens.takes(kind)) left = { kind, left, right: parseSide() };
  return left;
}

function parseNot(tokens: TokenStream): Expression {
  if (!tokens.takes("not")) return parseComparison(tokens);
  return { kind: "not", operand: tokens.nested(() => parseNot(tokens)) };
}

function parseComparison(tokens: TokenStream): Expression {
  const first = parseBinary(tokens, 0);
  const links: Link[] = [];
  for (;;) {
    const isNegated = tokens.sees("in", 1) && tokens.takes("not");
    const operator = COMPARISONS.find((sign) => tokens.takes(sign));
    if (!operator) return links.length === 0 ? first : { kind: "compare", first, links };
    links.push({ operator: isNegated ? "not in" : operator, operand: parseBinary(tokens, 0) });
  }
}

function parseBinary(tokens: TokenStream, level: number): Expression {
  if (level === BINARY_LEVELS.length) return parseFiltered(tokens);
  let left = parseBinary(tokens, level + 1);
  while (BINARY_LEVELS[level].includes(tokens.token.text)) {
    const operator = tokens.next().text as BinaryOperator;
    left = { kind: "binary", operator, left, right: parseBinary(tokens, level + 1) };
  }
  return left;
}

function parseFiltered(tokens: TokenStream): Expression {
  for (let subject = parseSigned(tokens); ; ) {
    if (tokens.sees("(")) subject = parseSuffixes(tokens, subject);
    else if (tokens.takes("|")) subject = { kind: "filter", subject, filter: parseFilter(tokens) };
    else if (!tokens.takes("is")) return subject;
    else if (tokens.takes("not")) subject = { kind: "not", operand: parseTest(tokens, subject) };
    else subject = parseTest(tokens, subject);
  }
}

export function parseFilter(tokens: TokenStream): Application {
  const { start, end } = tokens.token;
  return { range: { start, end }, name: tokens.name(), args: tokens.sees("(") ? parseArguments(tokens) : NO_ARGUMENTS };
}

/** A test's only argument needs no brackets: `n is divisibleby 3`. */
function parseTest(tokens: TokenStream, subject: Expression): Expression {
  const test = parseFilter(tokens);
  const { kind, text } = tokens.token;
  const startsValue =
    kind === "name"
      ? !["else", "or", "and"].includes(text)
      : ["string", "number"].includes(kind) || /^[[{]$/.test(text);
  if (test.args !== NO_ARGUMENTS || !startsValue) return { kind: "test", subject, test };
  const args = { positional: [parseSuffixes(tokens, parsePrimary(tokens))], named: [] };
  return { kind: "test", subject, test: { ...test, args } };
}

function parseSigned(tokens: TokenStream): Expression {
  const kind = tokens.takes("-") ? "negative" : tokens.takes("+") ? "positive" : undefined;
  if (!kind) return parseSuffixes(tokens, parsePrimary(tokens));
  const operand = tokens.nested(() => parseSigned(tokens));
  const isNegativeNumber = kind === "negative" && operand.kind === "literal" && typeof operand.value === "number";
  return isNegativeNumber ? { kind: "literal", value: 0 - Number(operand.value) } : { kind, operand };
}

function parseSuffixes(tokens: TokenStream, first: Expression): Expression {
  for (let owner = first; ; ) {
    if (tokens.takes("[")) owner = parseSubscript(tokens, owner);
    else if (tokens.sees("(")) owner = { kind: "call", callee: owner, args: parseArguments(tokens) };
    else if (!tokens.takes(".")) return owner;
    else if (tokens.token.kind === "number") owner = { kind: "item", owner, key: parsePrimary(tokens) };
    else owner = { kind: "attribute", owner, name: tokens.name() };
  }
}

function parseSubscript(tokens: TokenStream, owner: Expression): Expression {
  const parseBound = (): Expression => (tokens.sees(":") || tokens.sees("]") ? NONE : parseExpression(tokens));
  const start = parseBound();
  if (tokens.takes("]")) return { kind: "item", owner, key: start };
  tokens.expect(":");
  const bounds = [start, parseBound(), tokens.takes(":") ? parseBound() : NONE] as const;
  tokens.expect("]");
  return { kind: "slice", owner, bounds };
}

export function parseArguments(tokens: TokenStream): Arguments {
  const positional: Expression[] = [];
  const named: Arguments["named"][number][] = [];
  let spreadList: Expression | undefined;
  let spreadDict: Expression | undefined;
  tokens.expect("(");
  tokens.list(")", () => {
    if (tokens.takes("*")) {
      spreadList = parseExpression(tokens);
    } else if (tokens.takes("**")) {
      spreadDict = parseExpression(tokens);
    } else if (tokens.sees("=", 1)) {
      const name = tokens.name();
      tokens.expect("=");
      named.push({ name, value: parseExpression(tokens) });
    } else {
      if (named.length > 0) throw tokens.unexpected("a named argument");
      positional.push(parseExpression(tokens));
    }
  });
  return { positional, named, spreadList, spreadDict };
}

function parsePrimary(tokens: TokenStream): Expression {
  const { kind } = tokens.token;
  if (kind === "number") return { kind: "literal", value: readNumber(tokens.next()) };
  if (kind === "string") {
    let value = "";
    while (tokens.token.kind === "string") value += readString(tokens.next());
    return { kind: "literal", value };
  }
  if (kind === "name") {
    const name = tokens.name();
    const value = CONSTANTS.get(name);
    return value === undefined ? { kind: "name", name } : { kind: "literal", value };
  }
  if (tokens.takes("(")) {
    const inner: Expression = tokens.sees(")") ? { kind: "tuple", items: [] } : parseTuple(tokens);
    tokens.expect(")");
    return inner;
  }
  if (tokens.takes("[")) return { kind: "list", items: tokens.list("]", () => parseExpression(tokens)) };
  if (!tokens.takes("{")) throw tokens.unexpected("a value");
  const pairs = tokens.list("}", () => {
    const key = parseExpression(tokens);
    tokens.expect(":");
    return [key, parseExpression(tokens)] as const;
  });
  return { kind: "dict", pairs };
}

const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/gs;
const ESCAPED: Readonly<Record<string, string>> = {
  ...{ "\n": "", "\\": "\\", "'": "'", '"': '"' },
  ...{ a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" },
};

function readString(token: Token): string {
  function unescapeOne(
    whole: string,
    octal?: string,
    byte?: string,
    unit?: string,
    point?: string,
    other = "",
  ): string {
    const digits = octal ?? byte ?? unit ?? point;
    if (digits !== undefined) return String.fromCodePoint(Number.parseInt(digits, octal ? 8 : 16));
    if ("xuUN".includes(other)) throw syntaxError(`the escape ${whole} cannot be read`, token);
    return ESCAPED[other] ?? whole;
  }
  return token.text.slice(1, -1).replace(ESCAPE, unescapeOne);
}

function readNumber(token: Token): Literal {
  const digits = token.text.replaceAll("_", "");
  if (Number.isNaN(Number(digits)) || digits.length > 4300) throw syntaxError("the number cannot be read", token);
  return /^\d+[.e]/i.test(digits) ? makeFloat(Number(digits)) : makeInteger(BigInt(digits));
}
