import type { JsonValue } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import { compileJinja } from "../jinja/compile.js";
import { fromJson } from "../jinja/values/value.js";
import { CHATML } from "./chatml.js";
import { probeDialect } from "./probe-dialect.js";
import { Renderer, type RenderVariables } from "./renderer.js";

/** Which template to use, and what it is given besides the conversation. */
export interface TemplateOptions {
  /**
   * Jinja source, the name of one of the tokenizer's templates, or `"chatml"`. Default: the tokenizer's own, and its
   * `tool_use` template for conversations with tools.
   */
  readonly template?: string;
  /** Further variables, such as `{ enable_thinking: false }`. They overrule the tokenizer's `bos_token` and the like. */
  readonly variables?: Readonly<Record<string, JsonValue>>;
  /** The time that `strftime_now` prints. Default: the time at which the template is compiled. */
  readonly now?: Date;
}

/** A compiled template. It is probed only when its dialect is first needed. */
export interface LoadedTemplate {
  readonly renderVariables: RenderVariables;
  renderer(): Renderer;
}

/** Gives the template for a conversation with tools, or for one without. */
export function loadTemplates(
  tokenizer: Tokenizer | undefined,
  options: TemplateOptions,
): (hasTools: boolean) => LoadedTemplate {
  const own = tokenizer?.config.chatTemplates ?? {};
  const tokens = Object.entries(tokenizer?.specialTokens ?? {}).map(([role, token]) => [`${role}_token`, token.text]);
  const variables = Object.entries(options.variables ?? {}).map(([name, value]) => [name, fromJson(value)]);
  const constants = { documents: null, ...Object.fromEntries([...tokens, ...variables]) };

  function load(source: string): LoadedTemplate {
    const parameters = ["messages", "tools", "add_generation_prompt"];
    const render = compileJinja(source).bind(constants, parameters, options.now ?? new Date());
    const renderVariables: RenderVariables = (given) => render(...parameters.map((name) => given[name] ?? null));
    let renderer: Renderer | undefined;
    return {
      renderVariables,
      renderer: () => (renderer ??= new Renderer(renderVariables, probeDialect(renderVariables, source))),
    };
  }

  const plain = load(findSource(options.template, own));
  const forTools = options.template === undefined && own.tool_use !== undefined ? load(own.tool_use) : plain;
  return (hasTools) => (hasTools ? forTools : plain);
}

function findSource(template: string | undefined, own: Readonly<Record<string, string>>): string {
  const name = template ?? "default";
  if (Object.hasOwn(own, name)) return own[name];
  if (name.toLowerCase() === "chatml") return CHATML;
  if (/\{[{%#]/.test(name)) return name;
  const names = [...Object.keys(own), "chatml"].join(", ");
  const fault =
    template === undefined
      ? "there is no default chat template"
      : `there is no template named ${JSON.stringify(name.slice(0, 80))}`;
  throw new ChatError("no-template", `${fault}. Give the template option (--template) Jinja or one of: ${names}`);
}
