// Which template renders a row, and with which variables. Each source is compiled once, and probed once for each set of
// variables, since a variable such as `enable_thinking` changes what it prints around turns.

import { type JsonValue, type Notice, type OptionNames, option, phrase, quote } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import type { Conversation } from "../conversation.js";
import { compileJinja, type Variables } from "../jinja/compile.js";
import type { Watch } from "../jinja/evaluator/watch.js";
import { namesIn, undeclaredNames } from "../jinja/syntax/tree.js";
import { fromJson } from "../jinja/values/value.js";
import { stringifyJson } from "../json/json.js";
import { CHATML } from "./chatml.js";
import { loss } from "./notices.js";
import type { Origin } from "./origin.js";
import { probeDialect } from "./probe-dialect.js";
import { type BoundTemplate, Renderer } from "./renderer.js";

/** Which template to use, and what it is given besides the conversation. */
export interface TemplateOptions {
  /**
   * Jinja source, the name of one of the tokenizer's templates, or `"chatml"`. Default: the processor's, if the
   * model has one; or else the tokenizer's own, and its `tool_use` template for conversations with tools.
   */
  readonly template?: string;
  /** Further variables, such as `{ enable_thinking: false }`. They overrule the tokenizer's `bos_token` and the like. */
  readonly variables?: Readonly<Record<string, JsonValue>>;
  /** The time that `strftime_now` prints. Default: the time at which the template is compiled. */
  readonly now?: Date;
  /** Refuse a row of which the template leaves something out, instead of naming the loss. Default: false. */
  readonly strict?: boolean;
}

export const TEMPLATE_OPTION_NAMES: OptionNames<TemplateOptions> = {
  template: true,
  variables: true,
  now: true,
  strict: true,
};

/** What decides a row's template. */
export interface RowNeeds extends Pick<Conversation, "variables"> {
  readonly hasTools?: boolean;
  readonly hasPictures?: boolean;
}

/** A template with all its variables. It is probed only when its dialect is first needed. */
export interface LoadedTemplate extends BoundTemplate {
  readonly watch: Watch;
  /** Whether a variable may hold a number, by which the template could count further than its own text lets it. */
  readonly hasNumbers: boolean;
  /** The variables that it reads, those that it reads before it sets them, and those that it is given. */
  readonly names: ReadonlySet<string>;
  readonly inputs: ReadonlySet<string>;
  readonly given: ReadonlySet<string>;
  /** About the row's variables that it never reads. */
  readonly notices: readonly Notice[];
  renderer(): Renderer;
}

const PARAMETERS = ["messages", "tools", "add_generation_prompt"];
const VARIABLE_ORIGIN: Origin = { message: -1, field: "detail" };
/** Rows mostly share a few sets of variables. Where each has its own, remembering them all would only fill memory. */
const MOST_VARIABLE_SETS = 64;

export function needsOf({ messages, tools, variables }: Conversation): RowNeeds {
  return { hasTools: Boolean(tools?.length), hasPictures: messages.some(({ images }) => images?.length), variables };
}

export function loadTemplates(
  tokenizer: Tokenizer | undefined,
  options: TemplateOptions,
): (needs: RowNeeds) => LoadedTemplate {
  const { chatTemplates = {}, processor } = tokenizer?.config ?? {};
  const own = { ...(processor?.chatTemplate && { default: processor.chatTemplate }), ...chatTemplates };
  const constants = { documents: null, ...tokenVariables(tokenizer), ...toValues(options.variables) };
  const load = (source: string): ReturnType<typeof compile> => compile(source, constants, options.now ?? new Date());

  // A server uses the processor's template with and without pictures, so a run must not change between the two.
  const chosen = options.template ?? processor?.chatTemplate;
  const plain = load(findSource(chosen, own, tokenizer?.config.promptCode));
  const forTools = chosen === undefined && chatTemplates.tool_use ? load(chatTemplates.tool_use) : plain;
  return ({ hasTools, variables }) => (hasTools ? forTools : plain)(variables);
}

function findSource(template: string | undefined, own: Readonly<Record<string, string>>, promptCode?: string): string {
  const name = template ?? "default";
  if (Object.hasOwn(own, name)) return own[name];
  if (name.toLowerCase() === "chatml") return CHATML;
  if (/\{[{%#]/.test(name)) return name;
  if (template === undefined && Object.keys(own).length === 0) {
    const message =
      promptCode === undefined
        ? phrase`the tokenizer has no chat template, as is usual for a base model. Give ${option("template")} chatml, or a template of your own in Jinja`
        : phrase`the model has no chat template. It comes with Python code (${promptCode}), which is never run here. Write the format of its prompts in Jinja, and give that as ${option("template")}`;
    throw new ChatError("no-template", message);
  }
  const names = [...Object.keys(own), "chatml"].join(", ");
  const fault =
    template === undefined
      ? phrase`there is no default chat template`
      : phrase`there is no template named ${quote(name)}`;
  throw new ChatError("no-template", phrase`${fault}. Give ${option("template")} Jinja or one of: ${names}`);
}

/** Python's `special_tokens_map`. */
function tokenVariables(tokenizer: Tokenizer | undefined): Variables {
  const { namedTokens, additionalSpecialTokens } = tokenizer?.config ?? {};
  const roles = Object.entries(tokenizer?.specialTokens ?? {}).map(([role, { text }]) => [`${role}_token`, text]);
  const additional = additionalSpecialTokens?.length ? additionalSpecialTokens : undefined;
  return { ...namedTokens, ...Object.fromEntries(roles), additional_special_tokens: additional };
}

function toValues(variables: Conversation["variables"] = {}, origin?: Origin): Variables {
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, fromJson(value, origin)]));
}

function isText(source: object): boolean {
  const { field } = source as Origin;
  return field === "content" || field === "reasoning";
}

function mayCount(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(mayCount);
  return value !== null && value !== undefined && typeof value !== "string" && typeof value !== "boolean";
}

/** Compiles a source, and gives it with any row's own variables. */
function compile(
  source: string,
  constants: Variables,
  now: Date,
): (variables: RowNeeds["variables"]) => LoadedTemplate {
  const { tree, watch, bind } = compileJinja(source, isText);
  const names = namesIn(tree, "name");
  const inputs = undeclaredNames(tree);

  function bindRow(variables: RowNeeds["variables"] = {}): LoadedTemplate {
    let renderer: Renderer | undefined;
    const template: LoadedTemplate = {
      source,
      watch,
      hasNumbers: Object.entries({ ...constants, ...variables }).some(
        ([name, value]) => names.has(name) && mayCount(value),
      ),
      names,
      inputs,
      given: new Set([...Object.keys(constants), ...Object.keys(variables)]),
      // A row's variables are data, so a special token that is typed in one stays text.
      render: bind({ ...constants, ...toValues(variables, VARIABLE_ORIGIN) }, PARAMETERS, now),
      notices: [
        ...Object.keys(variables)
          .filter((name) => !names.has(name) && !PARAMETERS.includes(name))
          .map((name) => loss("variable-unused", `the template has no variable ${quote(name)}`, undefined, name)),
        ...PARAMETERS.filter((name) => name in constants || name in variables).map((name) =>
          loss("variable-unused", `the variable ${quote(name)} is ignored, since the row decides it`, undefined, name),
        ),
      ],
      renderer: () => (renderer ??= new Renderer(template, probeDialect(template))),
    };
    return template;
  }

  const usual = bindRow();
  const byVariables = new Map<string, LoadedTemplate>();
  return (variables) => {
    if (variables === undefined) return usual;
    const key = stringifyJson(variables);
    if (!byVariables.has(key)) {
      if (byVariables.size === MOST_VARIABLE_SETS) byVariables.clear();
      byVariables.set(key, bindRow(variables));
    }
    return byVariables.get(key) as LoadedTemplate;
  };
}
