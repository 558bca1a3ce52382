// From the page's settings to the options of `chat`, whose own mapping labels the rows.
import { BaseError, isProblem, type Notice, option, phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io/web";
import { type AuditOptions, type CheckName, isTokenizedRow } from "@x/label-debug";
import {
  CHAT_OPTIONS,
  type ChatMapper,
  type ChatMapperOptions,
  changeTokens,
  createChatMapper,
  type Option,
  sampleToRow,
} from "@x/pipeline/web";
import type { PretrainedTokenizer, Tokenizer } from "@x/tokenizer-adapter";
import { CONTROLS, type Control, linesOf, type Settings } from "../controls.js";

export interface Labeller {
  /** What holds for all conversations, such as a template's lack of a stop token. */
  readonly notices: readonly Notice[];
  readonly tokenizer: Tokenizer;
  readonly auditOptions: AuditOptions;
  /** A tokenized row is its own sample. It throws for a row that is refused. */
  label(row: Row): {
    readonly samples: readonly object[];
    readonly notices: readonly Notice[];
    readonly counts?: Readonly<Record<string, number>>;
  };
}

export function createLabeller(source: PretrainedTokenizer, settings: Settings): Labeller {
  const { tokenizer } = changeTokens(source, optionsOf(CONTROLS.tokenizer, settings));
  const { encoding: _, ...values } = optionsOf(
    [...CONTROLS.template, ...CONTROLS.reading, ...CONTROLS.labels],
    settings,
  );
  const options: ChatMapperOptions = values;
  // Tokenized rows need no template, so the lack of one is an error only for a conversation.
  const hasTemplate = options.template !== undefined || tokenizer.config.chatTemplates.default !== undefined;
  let mapper: ChatMapper | undefined = hasTemplate ? createChatMapper(tokenizer, options) : undefined;
  const template = mapper?.encoder.describeTemplate();

  return {
    notices: template?.notices ?? [],
    tokenizer,
    auditOptions: {
      paddingSide: settings.paddingSide as AuditOptions["paddingSide"],
      turnMarkers: template?.turnMarkers,
      pictureTokens: linesOf(settings.pictureTokens),
      ignore: linesOf(settings.ignoreChecks) as CheckName[],
      maxLength: options.maxLength,
    },
    label(row: Row): ReturnType<Labeller["label"]> {
      if (isTokenizedRow(row)) return { samples: [row], notices: [] };
      mapper ??= createChatMapper(tokenizer, options);
      const { samples, notices, counts } = mapper.map(row);
      return { samples: samples.map(sampleToRow), notices, counts };
    },
  };
}

/** Each field's text is read as the command reads its flag. */
function optionsOf(controls: readonly Control[], settings: Settings): Record<string, unknown> {
  const table: Readonly<Record<string, Option>> = CHAT_OPTIONS;
  const given = controls.filter(({ name }) => name in settings);
  return Object.fromEntries(
    given.map(({ name, flag = name, kind }) => {
      if (name === "noSplitTurns") return ["splitTurns", false];
      const { form, parse = String } = table[flag];
      if (form === "switch") return [flag, true];
      if (form === "value") return [flag, parse(kind === "code" ? settings[name] : settings[name].trim())];
      const addLine = (earlier: unknown, line: string): unknown => {
        try {
          return parse(line, earlier);
        } catch (error) {
          if (!isProblem(error)) throw error;
          throw new BaseError("invalid-option", phrase`${option(name)} has ${quote(line)}. ${error.phrase}`);
        }
      };
      return [flag, linesOf(settings[name]).reduce(addLine, undefined)];
    }),
  );
}
