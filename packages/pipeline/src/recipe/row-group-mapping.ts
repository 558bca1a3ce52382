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
import { PartReader, readSamples, type SampleLocation } from "./part-file.js";

export interface RowGroupOptions {
  /** The first dataset's, from which a worker makes its tokenizer. */
  readonly tokenizerOptions: TokenizerOptions;
  readonly auditOptions: AuditOptions;
  /** The length of a pack, if there are packs. */
  readonly packLength?: number;
  readonly keepsColumns: boolean;
}

export type RowGroup = {
  readonly samples: readonly (SampleLocation & { readonly place: PlaceColumns; readonly startsRow: boolean })[];
  /** Given if its packs are to be shuffled. */
  readonly seed?: string;
};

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
    mapRow(group: Row): Row[] {
      const { samples, seed } = group as RowGroup;
      const reader = new PartReader();
      let read: Sample[];
      try {
        read = readSamples(reader, samples);
      } finally {
        reader.close();
      }
      const rows = packer
        ? [
            ...read.flatMap((sample, at) => packer.push(sample, samples[at].place, samples[at].startsRow)),
            ...packer.end(),
          ]
        : read.map((sample, at): Row => Object.assign(samples[at].place, sampleToRow(sample)));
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
