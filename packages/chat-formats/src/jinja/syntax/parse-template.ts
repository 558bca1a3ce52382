// Statements. Each function reads from after its tag's name up to the delimiter that closes its last tag.
import { type Range, syntaxError } from "../errors.js";
import { lex, type TokenStream } from "./lexer.js";
import { parseArguments, parseExpression, parseFilter, parseOr, parseTuple } from "./parse-expression.js";
import type {
  Application,
  BareStatement,
  Block,
  Branch,
  Capture,
  Expression,
  Macro,
  Statement,
  Target,
} from "./tree.js";

export function parseTemplate(source: string): Block {
  return parseBlock(lex(source), []);
}

/** Statements up to a tag that starts with one of `endings`, whose name is left to be read. */
function parseBlock(tokens: TokenStream, endings: readonly string[]): Block {
  const statements: Statement[] = [];
  while (tokens.token.kind !== "end") {
    const { kind, text, start, end } = tokens.next();
    if (kind === "data") {
      statements.push({ kind: "text", text, range: { start, end } });
      continue;
    }
    if (text === "{%" && endings.includes(tokens.token.text)) return statements;
    const range = tokens.tagRange();
    if (text === "{{") statements.push({ kind: "print", value: parseTuple(tokens), range });
    else statements.push({ ...tokens.nested(() => parseStatement(tokens, range)), range });
    tokens.expect(text === "{{" ? "}}" : "%}");
  }
  if (endings.length > 0) throw tokens.unexpected(`{% ${endings.at(-1)} %}`);
  return statements;
}

/** The rest of an opening tag, and the block after it. */
function parseBody(tokens: TokenStream, ...endings: string[]): Block {
  tokens.takes(":");
  tokens.expect("%}");
  return parseBlock(tokens, endings);
}

function parseBodyThrough(tokens: TokenStream, ending: string): Block {
  const body = parseBody(tokens, ending);
  tokens.expect(ending);
  return body;
}

function parseStatement(tokens: TokenStream, range: Range): BareStatement {
  const { token } = tokens;
  const tag = tokens.name();
  switch (tag) {
    case "if":
      return parseIf(tokens, range);
    case "for":
      return parseFor(tokens);
    case "break":
    case "continue":
      return { kind: tag };
    case "set": {
      const target = parseTarget(tokens);
      return tokens.takes("=")
        ? { kind: "set", target, value: parseTuple(tokens) }
        : { ...parseCapture(tokens, tag), target };
    }
    case "filter":
    case "generation":
      return parseCapture(tokens, tag);
    case "with":
      return parseWith(tokens);
    case "macro": {
      const name = tokens.name();
      const macro = { name, parameters: parseParameters(tokens), body: parseBodyThrough(tokens, "endmacro") };
      return { kind: "macro", target: { kind: "bind", name }, macro };
    }
    case "call":
      return parseCallBlock(tokens);
    default:
      throw syntaxError(`the tag "${tag}" is unknown, or out of place`, token);
  }
}

function parseIf(tokens: TokenStream, firstTag: Range): BareStatement {
  const branches: Branch[] = [];
  for (let range = firstTag; ; ) {
    branches.push({ range, test: parseTuple(tokens, parseOr), body: parseBody(tokens, "elif", "else", "endif") });
    range = tokens.tagRange();
    if (!tokens.takes("elif")) return { kind: "if", branches, otherwise: parseElse(tokens, "endif") };
  }
}

function parseElse(tokens: TokenStream, ending: string): Block {
  const otherwise = tokens.takes("else") ? parseBody(tokens, ending) : [];
  tokens.expect(ending);
  return otherwise;
}

function parseFor(tokens: TokenStream): BareStatement {
  const target = parseTarget(tokens);
  tokens.expect("in");
  const iterable = parseTuple(tokens, parseOr);
  const filter = tokens.takes("if") ? parseExpression(tokens) : undefined;
  const isRecursive = tokens.takes("recursive");
  const body = parseBody(tokens, "else", "endfor");
  return { kind: "for", target, iterable, filter, isRecursive, body, otherwise: parseElse(tokens, "endfor") };
}

function parseTarget(tokens: TokenStream): Target {
  const targets = [parseSingleTarget(tokens)];
  if (!tokens.sees(",")) return targets[0];
  while (tokens.takes(",") && !["in", "=", ")"].includes(tokens.token.text)) targets.push(parseSingleTarget(tokens));
  return { kind: "unpack", targets };
}

function parseSingleTarget(tokens: TokenStream): Target {
  if (tokens.takes("(")) {
    const inner = tokens.nested(() => parseTarget(tokens));
    tokens.expect(")");
    return inner;
  }
  const name = tokens.name();
  return tokens.takes(".")
    ? { kind: "field", owner: { kind: "name", name }, name: tokens.name() }
    : { kind: "bind", name };
}

function parseCapture(tokens: TokenStream, tag: string): Capture {
  const filters: Application[] = tag === "filter" ? [parseFilter(tokens)] : [];
  while (tokens.takes("|")) filters.push(parseFilter(tokens));
  return { kind: "capture", filters, body: parseBodyThrough(tokens, `end${tag}`) };
}

function parseWith(tokens: TokenStream): BareStatement {
  const bindings: [Target, Expression][] = [];
  while (!tokens.sees("%}")) {
    if (bindings.length > 0) tokens.expect(",");
    const target = parseTarget(tokens);
    tokens.expect("=");
    bindings.push([target, parseExpression(tokens)]);
  }
  return { kind: "with", bindings, body: parseBodyThrough(tokens, "endwith") };
}

function parseParameters(tokens: TokenStream): Macro["parameters"] {
  tokens.expect("(");
  return tokens.list(")", () => ({
    name: tokens.name(),
    fallback: tokens.takes("=") ? parseExpression(tokens) : undefined,
  }));
}

function parseCallBlock(tokens: TokenStream): BareStatement {
  const parameters = tokens.sees("(") ? parseParameters(tokens) : [];
  const callee: Expression = { kind: "name", name: tokens.name() };
  const args = parseArguments(tokens);
  const caller = { name: "caller", parameters, body: parseBodyThrough(tokens, "endcall") };
  return { kind: "callBlock", callee, args, caller };
}
