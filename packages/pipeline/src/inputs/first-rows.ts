// The option `limit`: the input ends at the last of the first rows that pass `where`, and the rest is never read.
import { isProblem, option, phrase } from "@x/contracts";
import type { InputFile, RawBatch, RawRow, Shard } from "@x/dataset-io";
import { createRowParser } from "@x/dataset-io/web";
import { optionError } from "../pipeline-error.js";
import type { JobInput } from "../run/mapping.js";
import { RowNotes } from "../run/report.js";
import type { FoundFile } from "./found-file.js";

interface Readable {
  readonly files: readonly FoundFile[];
  readonly canReadAgain: boolean;
  read(shard?: Shard, some?: readonly InputFile[]): AsyncGenerator<RawBatch>;
}

export function withLimit<Source extends Readable>(source: Source, input: JobInput): Source {
  const { limit, where } = input;
  if (limit === undefined) return source;
  const { exact, columns, jsonColumns, listColumn } = input;
  const parseRow = createRowParser({ exact, columns, jsonColumns, listColumn });

  function passes({ row, content }: RawRow, file: string): boolean {
    try {
      return where?.(parseRow(content), new RowNotes({ file, row })) ?? true;
    } catch (error) {
      // The job itself reports a bad row.
      if (isProblem(error)) return false;
      throw error;
    }
  }

  async function* readFromStart(most: number): AsyncGenerator<RawBatch> {
    let left = most;
    for await (const batch of source.read()) {
      const last = batch.rows.findIndex((raw) => passes(raw, batch.file) && --left === 0);
      if (last >= 0) return yield { ...batch, rows: batch.rows.slice(0, last + 1), progress: 1 };
      yield batch;
    }
  }

  // Whoever reads only a shard or a file must first learn where the whole input ends.
  let lastRows: Promise<Map<string, number>> | undefined;
  async function findLastRows(most: number): Promise<Map<string, number>> {
    if (!source.canReadAgain)
      throw optionError(phrase`${option("limit")} with ${option("shard")} reads its input twice. Save it as a file`);
    const found = new Map<string, number>();
    for await (const { file, rows } of readFromStart(most)) found.set(file, rows.at(-1)?.row ?? found.get(file) ?? -1);
    return found;
  }
  const names = new Map(source.files.map(({ path, name }) => [path, name ?? path]));
  const lastRowOf = async ({ path }: InputFile): Promise<number> => {
    lastRows ??= findLastRows(limit);
    return (await lastRows).get(names.get(path) ?? path) ?? -1;
  };

  async function* readSome(
    most: number,
    shard?: Shard,
    some: readonly InputFile[] = source.files,
  ): AsyncGenerator<RawBatch> {
    lastRows ??= findLastRows(most);
    const ends = await lastRows;
    const lastFile = [...ends.keys()].at(-1);
    if (!some.some(({ path }) => ends.has(names.get(path) ?? path))) return;
    // How files are shared among shards depends on their list, so that stays whole.
    for await (const batch of source.read(shard, some)) {
      const end = ends.get(batch.file) ?? -1;
      const rows = batch.rows.filter(({ row }) => row <= end);
      if (rows.length > 0) yield { ...batch, rows };
      if (rows.length < batch.rows.length && (batch.file === lastFile || end < 0)) return;
    }
  }

  return {
    ...source,
    lastRowOf,
    read: (shard?: Shard, some?: readonly InputFile[]) =>
      shard || some ? readSome(limit, shard, some) : readFromStart(limit),
  };
}
