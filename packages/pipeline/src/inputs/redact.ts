// `redact`, for any dataset. It works on the rows as they are read, so that no later step, reject or message has a secret.
import type { LogNotice, redactSecrets } from "@x/agent-logs";
import { notice, type Place, phrase, quote } from "@x/contracts";
import type { RawBatch, RawContent } from "@x/dataset-io";
import { createRowParser } from "@x/dataset-io/web";
import { problemOf } from "../pipeline-error.js";

const parseRow = createRowParser({ exact: true, listColumn: "messages" });

export function textOfRaw(content: RawContent): string {
  if ("phrase" in content) return content.text;
  if ("value" in content) return "";
  return typeof content.json === "string" ? content.json : new TextDecoder().decode(content.json);
}

export class Redactor {
  private readonly redactSecrets: typeof redactSecrets;
  private readonly kinds = new Map<string, { place: Place; standIns: Set<string> }>();

  constructor(library: { readonly redactSecrets: typeof redactSecrets }) {
    this.redactSecrets = library.redactSecrets;
  }

  redact(batch: RawBatch): RawBatch {
    const rows = batch.rows.map((raw) => {
      const { value: content, secrets } = this.redactSecrets(parsed(raw.content));
      for (const { kind, standIn } of secrets) {
        const known = this.kinds.get(kind) ?? {
          place: { file: batch.file, row: raw.row, line: raw.line },
          standIns: new Set(),
        };
        this.kinds.set(kind, { ...known, standIns: known.standIns.add(standIn) });
      }
      return secrets.length > 0 ? { ...raw, content } : raw;
    });
    return { ...batch, rows };
  }

  notices(): LogNotice[] {
    return Array.from(this.kinds, ([kind, { place, standIns }]) => ({
      ...notice("secret", phrase`credentials of the kind ${quote(kind)} were replaced by stand-ins`, {
        place,
        subject: kind,
      }),
      count: standIns.size,
    }));
  }
}

/** The row's values, since an escape in its JSON could hide a key; or its text and why it is bad. */
function parsed(content: RawContent): RawContent {
  if (!("json" in content)) return content;
  try {
    return { value: parseRow(content), isExact: true };
  } catch (error) {
    const problem = problemOf(error);
    if (!problem) throw error;
    return { text: textOfRaw(content), phrase: problem.phrase };
  }
}
