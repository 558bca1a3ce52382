// The jobs that a browser can run. Each sets up the mapping of its command.
import { TOKEN_COLUMNS } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { type Auditor, createAuditor, isTokenizedRow } from "@x/label-debug";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { createChatMapping, createEncoder } from "../chat/chat-mapping.js";
import { createPictures } from "../chat/pictures.js";
import { createReplyMapping } from "../chat/reply-mapping.js";
import type { Sample } from "../chat/sample.js";
import { type AuditRowsOptions, auditorOptionsOf, hasTemplate } from "../options/audit.js";
import { TEMPLATE_OPTIONS } from "../options/chat.js";
import { valuesOf } from "../options/option.js";
import { RowNotes } from "../run/report.js";
import { HELD_PICTURES } from "./held-pictures.js";
import { loadPreview, PREVIEW_OPTIONS, type PreviewOptions } from "./options.js";
import { createPreview, type Preview, readStart } from "./preview.js";
import { createTurnComparer, type TurnComparison } from "./whole-render.js";

/** What a file is for. */
export interface FileKind {
  /** `audit` if most of its first rows are tokenized. */
  readonly job: "chat" | "audit";
  /** Set for an agent's log, such as `claude-code`. */
  readonly logFormat?: string;
}

/** Looks at a file's first rows. A bad row, or one of another kind, does not decide. */
export async function detectFileKind(file: File, encoding?: string): Promise<FileKind> {
  const { rows, logFormat } = await readStart(file, encoding);
  return { job: 2 * rows.filter(isTokenizedRow).length > rows.length ? "audit" : "chat", logFormat };
}

/** `tokenprep chat` on one file. */
export interface ChatPreview extends Preview<Sample> {
  /** Where the samples of a row that gave some differ from its whole render. Only examples to imitate have one. */
  compareTurns(row: Row): TurnComparison | undefined;
}

/**
 * The work of `tokenprep chat` on a dataset or an agent's log, without threads or an output.
 *
 * @example
 * const report = await previewChat(tokenizer, input.files[0], { maxLength: 512 }).run({ visit: console.log });
 */
export function previewChat(source: Tokenizer, file: File, given: PreviewOptions = {}): ChatPreview {
  const { tokenizer, notices, options } = loadPreview(PREVIEW_OPTIONS.chat, source, given);
  const mapping = createChatMapping(tokenizer, options, HELD_PICTURES);
  let compare: ReturnType<typeof createTurnComparer> | undefined;
  return {
    ...createPreview(mapping, file, options.encoding, [...notices, ...mapping.encoder.describeTemplate().notices]),
    compareTurns(row): TurnComparison | undefined {
      compare ??= createTurnComparer(
        tokenizer,
        options,
        createPictures(tokenizer, options.pictureFamilies, HELD_PICTURES),
      );
      return compare(mapping.read(row, new RowNotes({ file: file.name, row: 0 })));
    },
  };
}

/** The rows that `tokenprep audit` reads from a file, and its auditor, to which the caller adds them or any others. */
export function previewAudit(
  source: Tokenizer,
  file: File,
  given: PreviewOptions<AuditRowsOptions> = {},
): Preview<Row> & { readonly auditor: Auditor } {
  const { tokenizer, notices, options } = loadPreview(PREVIEW_OPTIONS.audit, source, given);
  const encoder = hasTemplate(tokenizer, options)
    ? createEncoder(tokenizer, valuesOf(TEMPLATE_OPTIONS, options))
    : undefined;
  const mapping = { input: { jsonColumns: TOKEN_COLUMNS }, mapRow: (row: Row): Row[] => [row] };
  return {
    ...createPreview(mapping, file, options.encoding, notices),
    auditor: createAuditor(tokenizer, auditorOptionsOf(given, encoder?.describeTemplate().turnMarkers)),
  };
}

/** The work of `tokenprep parse`. Each item is the row that the command writes, less its number. */
export function previewParse(source: Tokenizer, file: File, given: PreviewOptions = {}): Preview<Row> {
  const { tokenizer, notices, options } = loadPreview(PREVIEW_OPTIONS.parse, source, given);
  const { input, mapRow } = createReplyMapping(tokenizer, options);
  return createPreview({ input, mapRow: (row, context) => [mapRow(row, context)] }, file, options.encoding, notices);
}
