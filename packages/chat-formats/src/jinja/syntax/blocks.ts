import { current } from "../budget.js";
import { toText } from "../values/print.js";
import { type Text, TextBuilder } from "../values/text.js";
import { parseTuple } from "./expressions.js";
import { syntaxError } from "./lex.js";
import type { Parser, Scope } from "./parser.js";
import { parseStatement } from "./statements.js";

/** Writes its output, and says whether a loop is to be left. */
export type Statement = (scope: Scope, output: TextBuilder) => "break" | "continue" | undefined;

/** Statements up to a tag that starts with one of `endings`, whose name is left to be read. */
export function parseBlock(parser: Parser, endings: readonly string[]): Statement {
  const statements: Statement[] = [];
  const positions: number[] = [];
  for (;;) {
    const { kind, text, position } = parser.token;
    if (kind === "end" && endings.length > 0) throw parser.unexpected(`{% ${endings.at(-1)} %}`);
    parser.at++;
    if (kind === "end" || (kind === "open" && text === "{%" && endings.includes(parser.token.text))) break;
    positions.push(position);
    if (kind === "data") {
      statements.push((_, output) => void output.add(text));
    } else if (text === "{{") {
      const printed = parseTuple(parser);
      statements.push((scope, output) => void output.add(toText(printed(scope))));
      parser.expect("}}");
    } else {
      statements.push(parser.nested(() => parseStatement(parser)));
      parser.expect("%}");
    }
  }
  return (scope, output) => {
    for (let at = 0; at < statements.length; at++) {
      current.position = positions[at];
      const exit = statements[at](scope, output);
      if (exit !== undefined) return exit;
    }
    return undefined;
  };
}

/** The rest of an opening tag, and the block after it. */
export function parseBody(parser: Parser, ...endings: string[]): Statement {
  parser.takes(":");
  parser.expect("%}");
  return parseBlock(parser, endings);
}

/** A body with a scope of its own, where a condition further out excuses no unknown filter. */
export function parseScopedBody(parser: Parser, ...endings: string[]): Statement {
  const unknownBefore = parser.unknownNames.length;
  const body = parseBody(parser, ...endings);
  refuseUnknownNames(parser, unknownBefore);
  return body;
}

export function refuseUnknownNames(parser: Parser, from: number): void {
  const unknown = parser.unknownNames[from];
  if (unknown) throw syntaxError(`there is no filter or test named "${unknown.text}"`, unknown.position);
}

export function capture(body: Statement, scope: Scope): Text {
  const output = new TextBuilder();
  body(scope, output);
  return output.finish();
}
