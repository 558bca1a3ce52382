// The work on one row group of the output, on any thread: read its samples from their parts, pack them, and audit the
// rows. The loop takes a row group as one input row, which gives many.
import { shuffle } from "@x/curate";
import type { Row } from "@x/dataset-io";
import type { AuditOptions, AuditReport } from "@x/label-debug";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { openPacker } from "../chat/packing.js";
import { type Sample, sampleToRow } from "../chat/sample.js";
import type { TokenizerOptions } from "../options/tokenizer.js";
import type { Mapping, PlaceColumns, SharedMapping } from "../run/mapping.js";
import { openTokenizer } from "../setup/tokenizer.js";
import { PartReader } from "./part-file.js";
import { readSamples, type SampleLocations } from "./stored-samples.js";

export interface RowGroupOptions {
  /** The first dataset's, from which a worker makes its tokenizer. */
  readonly tokenizerOptions: TokenizerOptions;
  readonly auditOptions: AuditOptions;
  /** The length of a pack, if there are packs. */
  readonly packLength?: number;
  readonly keepsColumns: boolean;
}

/** A row group's samples, column by column, which is quick to send to another thread. */
export interface RowGroup extends SampleLocations {
  readonly parts: readonly { readonly path: string; readonly dataset: string; readonly file?: string }[];
  /** For each sample: its row's index in its file, and 1 if it is that row's first. */
  readonly rows: Float64Array;
  readonly startsRow: Int32Array;
  /** Given if its packs are to be shuffled. */
  readonly seed?: string;
}

/** What the audit of some rows found. */
export interface AuditSummary {
  readonly findings: readonly Pick<
    AuditReport["findings"][number],
    "check" | "severity" | "count" | "problem" | "fix"
  >[];
  readonly skipped: AuditReport["skipped"];
}

export const RECIPE_ROW_GROUP: SharedMapping<RowGroupOptions> = {
  name: "recipe-row-group",
  map: async (options, thread) => setUpRowGroup(options, await openTokenizer(options.tokenizerOptions, thread)),
};

export async function setUpRowGroup(options: RowGroupOptions, tokenizer: Tokenizer): Promise<Mapping> {
  const { createAuditor } = await import("@x/label-debug");
  const { auditOptions, packLength: maxLength, keepsColumns } = options;
  // The packer is given one row group at a time, and must see all of it.
  const packer = maxLength && (await openPacker({ maxLength, packWindow: Number.MAX_SAFE_INTEGER }));
  const summaries: AuditSummary[] = [];
  return {
    output: { addsPlace: false, keepsColumns, summarize: (): AuditSummary | undefined => summaries.shift() },
    mapRow(given: Row): Row[] {
      const group = given as unknown as RowGroup;
      const { seed, startsRow } = group;
      const reader = new PartReader();
      let read: Sample[];
      try {
        read = readSamples(reader, group);
      } finally {
        reader.close();
      }
      const rows = packer
        ? [
            ...read.flatMap((sample, at) => packer.push(sample, placeOf(group, at), startsRow[at] === 1)),
            ...packer.end(),
          ]
        : read.map((sample, at): Row => Object.assign(placeOf(group, at), sampleToRow(sample)));
      // The packer gives the packs with the longest samples first, which a trainer should not meet in that order.
      if (packer && seed !== undefined) shuffle(rows, seed);
      const auditor = createAuditor(tokenizer, auditOptions);
      for (const row of rows) auditor.add(row);
      const { findings, skipped } = auditor.report();
      const brief = findings.map(({ check, severity, count, problem, fix }) => ({
        check,
        severity,
        count,
        problem,
        fix,
      }));
      summaries.push({ findings: brief, skipped });
      return rows;
    },
  };
}

function placeOf({ parts, partIndexes, rows }: RowGroup, sample: number): PlaceColumns {
  const { dataset, file } = parts[partIndexes[sample]];
  return file === undefined ? { dataset, row: rows[sample] } : { dataset, file, row: rows[sample] };
}

export function joinAudits(first: AuditSummary, second: AuditSummary): AuditSummary {
  const findings = new Map(first.findings.map((finding) => [finding.check, finding]));
  for (const finding of second.findings) {
    const { count = 0, severity } = findings.get(finding.check) ?? {};
    findings.set(finding.check, {
      ...finding,
      count: count + finding.count,
      ...(severity === "error" && { severity }),
    });
  }
  const skipped = new Map([...first.skipped, ...second.skipped].map((skip) => [skip.check, skip]));
  return { findings: [...findings.values()], skipped: [...skipped.values()] };
}
