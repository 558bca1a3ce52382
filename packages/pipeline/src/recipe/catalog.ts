// All the parts' indexes as one table. It lists the input rows that gave samples, numbered from 0 in the order of the
// recipe's datasets and their files. It takes about 80 bytes for each row, and 132 more if rows are compared.

import type { Sample } from "../chat/sample.js";
import { addTally, emptyTally, type Tally } from "../run/report.js";
import { joinArrays, lostPart, type PartIndex, type PartReader, readCheckedIndex } from "./part-file.js";
import { partPath } from "./parts-folder.js";
import type { Plan, PlannedDataset, PlannedFile } from "./plan.js";
import { readSamples, type SampleLocations } from "./stored-samples.js";

export interface CatalogPart {
  readonly path: string;
  readonly dataset: PlannedDataset;
  readonly file: PlannedFile;
  readonly firstRow: number;
  readonly rowCount: number;
  /** Its input rows that gave no samples. */
  readLeftOut(): PartIndex["leftOut"];
}

export interface Catalog
  extends Pick<
    PartIndex,
    | "rows"
    | "kinds"
    | "overlaps"
    | "signatures"
    | "promptKeys"
    | "groups"
    | "scores"
    | "records"
    | "fingerprints"
    | "tokens"
    | "trained"
  > {
  readonly parts: readonly CatalogPart[];
  /** What tokenizing made of each dataset's rows. */
  readonly tallies: ReadonlyMap<PlannedDataset, Tally>;
  /** A row's samples are those from its own start up to the next row's. */
  readonly sampleStarts: Float64Array;
  readonly rowOfSample: Int32Array;
  partOf(row: number): CatalogPart;
  locate(samples: Int32Array): Omit<SampleLocations, "parts"> & { readonly parts: readonly CatalogPart[] };
  sampleBytes(sample: number): number;
  readSample(sample: number): Sample;
  readShingles(row: number): Int32Array;
}

/** The search for near copies goes through all the rows twice, which one read for each would slow. */
const ROWS_READ_AHEAD = 64;

function readIndex(path: string): PartIndex {
  const index = readCheckedIndex(path);
  if (!index) throw lostPart(path);
  return index;
}

/** `counts` has the number of parts of each file, as this run found it. */
export function openCatalog(
  { datasets, partsFolder }: Plan,
  counts: ReadonlyMap<PlannedFile, number>,
  reader: PartReader,
): Catalog {
  const parts: CatalogPart[] = [];
  const indexes: Omit<PartIndex, "leftOut" | "tally" | "pictures">[] = [];
  const tallies = new Map(datasets.map((dataset) => [dataset, emptyTally()]));
  let rowCount = 0;
  for (const [dataset, total] of tallies) {
    for (const file of dataset.files) {
      for (let part = 0; part < (counts.get(file) as number); part++) {
        const path = partPath(partsFolder, file.key, part);
        const { leftOut, pictures: _, tally, ...index } = readIndex(path);
        // The reasons of millions of rows would not fit in memory, so they are read again when they are written.
        const readLeftOut = leftOut.length > 0 ? (): PartIndex["leftOut"] => readIndex(path).leftOut : (): [] => [];
        addTally(total, placedIn(file.path, tally));
        parts.push({ path, dataset, file, firstRow: rowCount, rowCount: index.rows.length, readLeftOut });
        indexes.push(index);
        rowCount += index.rows.length;
      }
    }
  }

  type Index = (typeof indexes)[number];
  const integers = (pick: (index: Index) => Int32Array): Int32Array =>
    joinArrays<Int32Array>(Int32Array, indexes.map(pick));
  const bytes = (pick: (index: Index) => Uint8Array): Uint8Array =>
    joinArrays<Uint8Array>(Uint8Array, indexes.map(pick));
  const floats = (pick: (index: Index) => Float64Array): Float64Array =>
    joinArrays<Float64Array>(Float64Array, indexes.map(pick));
  const sampleStarts = runningTotals(integers((index) => index.sampleCounts));
  const sampleOffsets = runningTotals(integers((index) => index.sampleBytes));
  const shingleOffsets = runningTotals(integers((index) => index.shingleBytes));
  const partOfRow = new Int32Array(rowCount);
  for (const [at, { firstRow, rowCount }] of parts.entries()) partOfRow.fill(at, firstRow, firstRow + rowCount);
  const rowOfSample = new Int32Array(sampleStarts[rowCount]);
  for (let row = 0; row < rowCount; row++) rowOfSample.fill(row, sampleStarts[row], sampleStarts[row + 1]);

  function readShingleRun(from: number, to: number): Int32Array {
    const { path, firstRow, rowCount } = catalog.partOf(from);
    const afterSamples = sampleOffsets[sampleStarts[firstRow + rowCount]] - sampleOffsets[sampleStarts[firstRow]];
    const start = afterSamples + shingleOffsets[from] - shingleOffsets[firstRow];
    return new Int32Array(reader.read(path, start, shingleOffsets[to] - shingleOffsets[from]).buffer);
  }
  let ahead: { from: number; to: number; shingles: Int32Array } = { from: 0, to: 0, shingles: new Int32Array(0) };
  let lastAsked = -1;

  const catalog: Catalog = {
    parts,
    tallies,
    sampleStarts,
    rowOfSample,
    rows: floats((index) => index.rows),
    promptKeys: floats((index) => index.promptKeys),
    groups: floats((index) => index.groups),
    scores: floats((index) => index.scores),
    records: floats((index) => index.records),
    kinds: bytes((index) => index.kinds),
    overlaps: integers((index) => index.overlaps),
    signatures: bytes((index) => index.signatures),
    fingerprints: integers((index) => index.fingerprints),
    tokens: integers((index) => index.tokens),
    trained: integers((index) => index.trained),
    partOf: (row) => parts[partOfRow[row]],
    locate(samples: Int32Array): ReturnType<Catalog["locate"]> {
      const used = new Map<CatalogPart, number>();
      const [partIndexes, starts, lengths]: number[][] = [[], [], []];
      for (const sample of samples) {
        const part = catalog.partOf(rowOfSample[sample]);
        if (!used.has(part)) used.set(part, used.size);
        partIndexes.push(used.get(part) as number);
        starts.push(sampleOffsets[sample] - sampleOffsets[sampleStarts[part.firstRow]]);
        lengths.push(catalog.sampleBytes(sample));
      }
      return { parts: [...used.keys()], partIndexes, starts, lengths };
    },
    sampleBytes: (sample) => sampleOffsets[sample + 1] - sampleOffsets[sample],
    readSample: (sample) => readSamples(reader, catalog.locate(Int32Array.of(sample)))[0],
    readShingles(row: number): Int32Array {
      const isInOrder = row === lastAsked + 1;
      lastAsked = row;
      if (row < ahead.from || row >= ahead.to) {
        if (!isInOrder) return readShingleRun(row, row + 1);
        const { firstRow, rowCount } = catalog.partOf(row);
        const to = Math.min(row + ROWS_READ_AHEAD, firstRow + rowCount);
        ahead = { from: row, to, shingles: readShingleRun(row, to) };
      }
      const start = shingleOffsets[ahead.from];
      return ahead.shingles.subarray((shingleOffsets[row] - start) / 4, (shingleOffsets[row + 1] - start) / 4);
    },
  };
  // The indexes are copied into the table by now, and the functions above would keep them in memory.
  indexes.length = 0;
  return catalog;
}

/** `[2, 3]` gives `[0, 2, 5]`. */
function runningTotals(sizes: Int32Array): Float64Array {
  const totals = new Float64Array(sizes.length + 1);
  for (let at = 0; at < sizes.length; at++) totals[at + 1] = totals[at] + sizes[at];
  return totals;
}

/** A key does not cover its input's name, so the input may have had another name when the part was made. */
function placedIn(file: string, tally: Tally): Tally {
  for (const causes of [tally.rejected, tally.dropped, tally.warnings]) {
    for (const [cause, { first, rows }] of causes) {
      causes.set(cause, { rows, first: { ...first, place: { ...first.place, file } } });
    }
  }
  return tally;
}
