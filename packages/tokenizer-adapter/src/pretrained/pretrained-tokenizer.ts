// A loaded tokenizer, and how it gains tokens. It never changes: each gain makes a new one that shares its model.
import { isRecord, notice, phrase, quote } from "@x/contracts";
import type { Pipeline } from "../engine/pipeline.js";
import type { AddedToken, SpecialTokenRole, Tokenizer } from "../tokenizer.js";
import { check, TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";
import { type TokenizerSnapshot, takeSnapshot } from "./snapshot.js";
import { ROLES } from "./tokenizer-classes.js";
import { type TokenizerParts, writeFiles } from "./write-files.js";

/** A token to add: its text, or its text and flags. Flags are off by default, but an ordinary token is `normalized`. */
export type NewToken = string | (Pick<AddedToken, "text"> & Partial<Omit<AddedToken, "id">>);

/** The text of the token that is to have each role. */
export type SpecialTokenTexts = { readonly [Role in SpecialTokenRole]?: string };

/** A tokenizer that was made from a model's files, and so can be extended and saved. */
export interface PretrainedTokenizer extends Tokenizer {
  /** Whether the vocabulary spells bytes in GPT-2's alphabet, so that no text is unknown to it. */
  readonly isByteLevel: boolean;
  /** From `loadTokenizer`: the path of each file that it read, by the file's name in the model's folder. */
  readonly sourceFiles?: Readonly<Record<string, string>>;
  /** A tokenizer with these tokens too. One that the vocabulary has keeps its id; the others get the next ids. */
  withTokens(tokens: readonly NewToken[]): PretrainedTokenizer;
  /** A tokenizer whose roles go to these tokens, which are added, in this order, where the vocabulary lacks them. */
  withSpecialTokens(roles: SpecialTokenTexts): PretrainedTokenizer;
  /** A copy that renders every conversation with this Jinja, those with tools or pictures too. */
  withChatTemplate(template: string): PretrainedTokenizer;
  /** The config's `response_template`, with which Python's transformers 5 parses replies. Another chat template drops it. */
  readonly responseTemplate?: object;
  /** A copy that has this one. */
  withResponseTemplate(template: object): PretrainedTokenizer;
  /** The files, by name, of a folder that Python loads with the same ids. */
  toFiles(): Record<string, string>;
  /** Data to post to a worker, where `restoreTokenizer` makes this tokenizer again without parsing its files. */
  toSnapshot(): TokenizerSnapshot;
  /** Whether it encodes in WebAssembly. It does not where the host refuses that, or for a rare kind of model. */
  usesWebAssembly(): boolean;
}

export function assembleTokenizer(parts: TokenizerParts, notices: readonly TokenizerNotice[]): PretrainedTokenizer {
  const { pipeline, specialTokens, config, values } = parts;
  return {
    vocabSize: pipeline.vocabSize,
    addedTokens: pipeline.addedTokens,
    layout: pipeline.layout,
    isByteLevel: pipeline.isByteLevel,
    specialTokens,
    config,
    notices,
    encode: pipeline.encode.bind(pipeline),
    decode: pipeline.decode.bind(pipeline),
    createDecoder: pipeline.createDecoder.bind(pipeline),
    tokenToId: pipeline.tokenToId.bind(pipeline),
    idToToken: pipeline.idToToken.bind(pipeline),
    withTokens: (tokens) => assembleTokenizer({ ...parts, pipeline: addTokens(pipeline, tokens) }, notices),
    withSpecialTokens: (roles) => assignRoles(parts, notices, roles),
    withChatTemplate(template: string): PretrainedTokenizer {
      const changed = withTemplate(config, check.text("template", template));
      const kept = template === config.chatTemplates.default ? values : { ...values, response_template: undefined };
      return assembleTokenizer({ ...parts, config: changed, values: kept }, notices);
    },
    responseTemplate: isRecord(values.response_template) ? values.response_template : undefined,
    withResponseTemplate(template: object): PretrainedTokenizer {
      if (!isRecord(template)) check.fail("template", template, "an object");
      return assembleTokenizer({ ...parts, values: { ...values, response_template: template } }, notices);
    },
    toFiles: () => writeFiles(parts),
    toSnapshot: () => takeSnapshot(parts, notices),
    usesWebAssembly: () => pipeline.usesKernel(),
  };
}

function withTemplate(config: TokenizerParts["config"], template: string): TokenizerParts["config"] {
  const { chatTemplates, processor } = config;
  return {
    ...config,
    chatTemplates: { ...chatTemplates, default: template, ...(chatTemplates.tool_use && { tool_use: template }) },
    processor: processor?.chatTemplate ? { ...processor, chatTemplate: template } : processor,
  };
}

function addTokens(pipeline: Pipeline, tokens: readonly NewToken[]): Pipeline {
  if (!Array.isArray(tokens)) throw new TokenizerError("invalid-option", "withTokens takes an array of tokens.");
  const existing = new Map(pipeline.addedTokens.map((token) => [token.text, token]));
  // A bare text says nothing of flags, so it must not turn a control token into a word.
  const fresh = tokens.filter((token) => typeof token !== "string" || !existing.has(token));
  return fresh.length === 0 ? pipeline : pipeline.withAddedTokens(fresh.map(completeToken));
}

function completeToken(token: NewToken): Omit<AddedToken, "id"> {
  const given: Partial<AddedToken> = typeof token === "string" ? { text: token } : { ...token };
  const { text, special = false, lstrip = false, rstrip = false, singleWord = false, normalized = !special } = given;
  if (typeof text !== "string" || text === "" || !text.isWellFormed()) {
    throw new TokenizerError("invalid-option", phrase`${quote(text)} cannot be a token. Give a non-empty text.`);
  }
  return { text, special, lstrip, rstrip, singleWord, normalized };
}

function assignRoles(
  parts: TokenizerParts,
  earlier: readonly TokenizerNotice[],
  texts: SpecialTokenTexts,
): PretrainedTokenizer {
  if (!isRecord(texts)) check.fail("specialTokens", texts, 'the token of each role, as in { pad: "<pad>" }');
  const assigned = Object.entries(texts)
    .filter(([, text]) => text !== undefined)
    .map(([role, text]) => ({ role: check.choice("role", role, ROLES), text }));
  const specials = new Set(parts.pipeline.addedTokens.filter(({ special }) => special).map(({ text }) => text));
  const toAdd = assigned.filter(({ text }) => !specials.has(text)).map(({ text }) => ({ text, special: true }));
  const pipeline = addTokens(parts.pipeline, toAdd);

  const specialTokens = { ...parts.specialTokens };
  const notices = [...earlier];
  for (const { role, text } of assigned) {
    const former = specialTokens[role];
    specialTokens[role] = { id: pipeline.tokenToId(text) as number, text };
    const framesTexts = pipeline.layout.single.some((part) => part.kind === "token" && part.id === former?.id);
    if (framesTexts && former?.text !== text && role !== "pad" && role !== "unk") {
      const message = phrase`The ${role} token is now ${text}, but encode still adds ${String(former?.text)}, as tokenizer.json says.`;
      notices.push(notice("ignored-setting", message, { subject: text }));
    }
  }
  return assembleTokenizer({ ...parts, pipeline, specialTokens }, notices);
}
