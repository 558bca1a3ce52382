// From the page's settings to the libraries' options, and from a row to its labelled samples.
import {
  type ChatEncoder,
  type ChatEncoderOptions,
  checkReadOptions,
  createChatEncoder,
  type JsonValue,
  parseJson,
  readConversation,
} from "@x/chat-formats";
import { BaseError, type Notice, notice, option, phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io/web";
import { type AuditOptions, type CheckName, isTokenizedRow } from "@x/label-debug";
import { expandSpecialTokens, type PretrainedTokenizer, type Tokenizer } from "@x/tokenizer-adapter";
import { linesOf, type Settings } from "../controls.js";
import { openPictures } from "./pictures.js";

const DROPPED = notice("too-long", phrase`the row is dropped, since it is longer than ${option("maxLength")}`);
const CUT = notice("cut", phrase`the row is cut to ${option("maxLength")}`);

export interface Labeller {
  /** What holds for all conversations, such as a template's lack of a stop token. */
  readonly notices: readonly Notice[];
  readonly tokenizer: Tokenizer;
  readonly auditOptions: AuditOptions;
  /** A tokenized row is its own sample. It throws for a row that is refused. */
  label(row: Row): { readonly samples: readonly object[]; readonly notices: readonly Notice[] };
}

export function createLabeller(source: PretrainedTokenizer, settings: Settings): Labeller {
  const isOn = (name: string): boolean => name in settings;
  const tokenizer = withOwnTokens(source, settings);
  const maxLength = isOn("maxLength") ? Number(settings.maxLength) : undefined;
  const readOptions = {
    from: settings.from?.trim(),
    columns: pairsOf(settings, "columns"),
    roles: pairsOf(settings, "roles"),
    prompt: settings.prompt,
    keep: linesOf(settings.keep),
    ignore: linesOf(settings.ignore),
    mergeTurns: isOn("mergeTurns"),
    sequentialCalls: isOn("sequentialCalls"),
    strict: isOn("strict"),
  };
  checkReadOptions(readOptions);
  const variables = Object.entries(pairsOf(settings, "variables")).map(([name, text]) => [name, readValue(text)]);
  const pictures = openPictures(tokenizer);
  const chatOptions: ChatEncoderOptions = {
    ...(pick(settings, "train", "reasoning", "overflow") as ChatEncoderOptions),
    template: settings.template,
    variables: Object.fromEntries(variables),
    maxLength,
    splitTurns: isOn("noSplitTurns") ? false : undefined,
    parseSpecialTokens: isOn("parseSpecialTokens"),
    strict: isOn("strict"),
    pictures: pictures.expander,
  };
  // Tokenized rows need no template, so the lack of one is an error only for a conversation.
  const hasTemplate = isOn("template") || tokenizer.config.chatTemplates.default !== undefined;
  let encoder: ChatEncoder | undefined = hasTemplate ? createChatEncoder(tokenizer, chatOptions) : undefined;
  const template = encoder?.describeTemplate();

  return {
    notices: template?.notices ?? [],
    tokenizer,
    auditOptions: {
      ...(pick(settings, "paddingSide") as AuditOptions),
      turnMarkers: template?.turnMarkers,
      pictureTokens: linesOf(settings.pictureTokens),
      ignore: linesOf(settings.ignoreChecks) as CheckName[],
      maxLength,
    },
    label(row: Row): ReturnType<Labeller["label"]> {
      if (isTokenizedRow(row)) return { samples: [row], notices: [] };
      const conversation = readConversation(row, readOptions);
      if (pictures.refusal && conversation.messages.some(({ images }) => images)) throw pictures.refusal;
      encoder ??= createChatEncoder(tokenizer, chatOptions);
      const encoded = encoder.encodeAny(conversation);
      const notices = [...(conversation.notices ?? []), ...encoded.notices];
      if (encoded.samples.length === 0) notices.push(DROPPED);
      if (encoded.samples.some(({ cutTokens }) => cutTokens > 0)) notices.push(CUT);
      return { samples: encoded.samples, notices };
    },
  };
}

function withOwnTokens(source: PretrainedTokenizer, settings: Settings): Tokenizer {
  const added = linesOf(settings.addToken).map((text) => ({ text, special: true }));
  const tokenizer = added.length > 0 ? source.withTokens(added) : source;
  const specialTokens = {
    eos: settings.eosToken?.trim(),
    bos: settings.bosToken?.trim(),
    pad: settings.padToken?.trim(),
  };
  if (!Object.values(specialTokens).some(Boolean)) return tokenizer;
  return expandSpecialTokens(tokenizer, { specialTokens, keepVocabulary: true }).tokenizer;
}

/** The libraries check these choices themselves. */
function pick(settings: Settings, ...names: string[]): object {
  return Object.fromEntries(names.map((name) => [name, settings[name]]));
}

function pairsOf(settings: Settings, name: string): Record<string, string> {
  const pairs = linesOf(settings[name]).map((line) => {
    const at = line.indexOf("=");
    if (at > 0) return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
    throw new BaseError("invalid-option", phrase`${option(name)} has ${quote(line)}. Give NAME=VALUE on each line.`);
  });
  return Object.fromEntries(pairs);
}

/** JSON, Python's `True`, `False` or `None`, or else text. */
function readValue(text: string): JsonValue {
  try {
    return parseJson(/^(?:True|False)$/.test(text) ? text.toLowerCase() : text.replace(/^None$/, "null"));
  } catch {
    return text;
  }
}
