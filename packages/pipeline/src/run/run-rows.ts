// A job from its first row to its last:
//
//   inputs → batches of raw rows → [parse → map → encode] → gatherer → output
//                                   on any thread           on the main thread, in input order
//
// Rows that are bad or dropped go to the rejects, and every row is counted in the report.
import { type ColumnTypes, type RawBatch, type Row, type WriteOptions, writeWholeFile } from "@x/dataset-io";
import { openSource, type Source } from "../inputs/inputs.js";
import type { InputOptions, RowOptions } from "../options/rows.js";
import { formatOf, isTable, type OpenOutput, type OutputOwner, openOutput } from "../outputs/outputs.js";
import { openRejects } from "../outputs/rejects.js";
import { runLoop } from "./loop.js";
import type { JobInput, Mapping, RowContext } from "./mapping.js";
import { addTally, countRows, emptyTally, type Report, summaryJson, toReport } from "./report.js";
import type { Run } from "./run.js";
import { type BatchSettings, createBatchRunner, encodeOptionsOf } from "./run-batch.js";

/** What a job may change about its pass over the rows. */
export interface Pass<Item> {
  /** What workers give to the job's `map`. Without them, the pass stays on this thread. */
  readonly workerOptions?: object;
  /** Opens an output that is more than one file. It gets a table's rows, and is told the table's first item. */
  openOutput?(options: WriteOptions, run: OutputOwner, first: Item | undefined): Promise<OpenOutput>;
}

/** Runs a mapping over the rows of `inputs`, and writes what it gives to `output`. */
export async function runRows<Item extends object>(
  mapping: Mapping<Item>,
  options: RowOptions,
  run: Run,
  pass: Pass<Item> = {},
): Promise<Report> {
  const { input, gatherer } = mapping;
  const source = await openSource(options, { input, purpose: run.purpose }, run);
  run.protect(source.protectedPaths);

  const { settings, batches, samples, first } = await planOutput(mapping, source, options, run, pass);
  const writing = { ...encodeOptionsOf(mapping.output, settings), samples };
  const output = await (pass.openOutput?.(writing, run, first) ?? openOutput(options.output, writing, run));
  const rejects = await openRejects(options.rejects, run);
  const tally = emptyTally();
  const needsCopies = typeof options.output === "function";
  let rowsOut = 0;

  async function write(rows: readonly Row[] = []): Promise<void> {
    rowsOut += rows.length;
    if (rows.length > 0) await output.write(needsCopies ? rows.map(withOwnLists) : rows);
  }

  // Rows that a script hands over may be instances of classes, which would reach a worker without their methods.
  const threads = options.workers ?? (source.files.length > 0 ? undefined : 1);
  const task = pass.workerOptions && { job: run.job, options: pass.workerOptions };
  await runLoop({ batches, mapping, settings, task, threads }, run, async (result, share) => {
    await write(gatherer ? result.items.flatMap(({ item, place }) => gatherer.push(item, place)) : result.rows);
    if (result.encoded) await output.writeEncoded?.(result.encoded);
    if (result.failure) return;
    await rejects.write(result.rejects);
    rowsOut += result.encoded?.count ?? 0;
    addTally(tally, result.tally);
    run.progress({ rows: countRows(tally).read, share });
  });
  await write(gatherer?.end?.());
  for (const found of source.notices()) run.notify(found);
  run.progress({ rows: countRows(tally).read, share: 1 });

  // The output comes last, so that whoever sees it can count on the rejects too.
  const report = toReport(tally, rowsOut, run);
  if (!options.shard && !input?.isDone?.()) input?.confirm?.(report.notices, report.rows.written + report.rows.dropped);
  await rejects.commit();
  if (options.summary !== undefined) writeWholeFile(options.summary, summaryJson(report));
  await output.commit();
  return report;
}

/** A job's rows may share buffers. A script may keep a row, change it or transfer it, and that must touch no other. */
function withOwnLists(row: Row): Row {
  const own = { ...row };
  for (const name in own) if (ArrayBuffer.isView(own[name])) own[name] = (own[name] as Int32Array).slice();
  return own;
}

/** What a job does with rows that it only reads. */
export interface RowVisitor {
  readonly input?: JobInput;
  /** Gets every row in order. It may throw as `mapRow` does. */
  visit(row: Row, context: RowContext): void | Promise<void>;
}

/** Reads the inputs on this thread alone, with the usual progress and handling of bad rows. */
export function visitRows({ input, visit }: RowVisitor, options: InputOptions, run: Run): Promise<Report> {
  function mapRow(row: Row, context: RowContext): Row | Promise<Row> {
    const pending = visit(row, context);
    return pending instanceof Promise ? pending.then(() => row) : row;
  }
  return runRows({ input, mapRow, output: { addsPlace: false } }, options, run);
}

interface OutputPlan<Item> {
  readonly settings: BatchSettings;
  readonly batches: AsyncIterable<RawBatch>;
  /** Rows from which the writer infers the types of kept columns. */
  readonly samples?: readonly Row[];
  readonly first?: Item;
}

/** Settles the output's columns before any thread starts, so that they depend on neither the threads nor the shard. */
async function planOutput<Item extends object>(
  mapping: Mapping<Item>,
  source: Source,
  { output: target, shard, onError, rejects }: RowOptions,
  run: Run,
  pass: Pass<Item>,
): Promise<OutputPlan<Item>> {
  const { gatherer, output = {} } = mapping;
  const naming = namingOf(source);
  const { namesFiles, namesLines } = naming;
  const common = { skipsBadRows: onError === "skip", keepsRejects: rejects !== undefined, ...naming };
  const format = pass.openOutput ? undefined : formatOf(target);
  const gives = format ?? "rows";
  const makesTable = pass.openOutput !== undefined || isTable(format);
  const batches = source.read(shard);
  if (gatherer) return { settings: { ...common, gives: "items", types: gatherer.types?.(namesFiles) }, batches };

  function withPlace(types: ColumnTypes | undefined): ColumnTypes | undefined {
    if (!types || output.addsPlace === false) return types;
    return { ...(namesFiles && { file: "string" }), row: "int64", ...(namesLines && { line: "int64" }), ...types };
  }
  // Every shard looks at the start of the whole input, so that all get one schema.
  const looksAtWhole = makesTable && shard !== undefined && source.canReadAgain;
  const infers = output.keepsColumns || !output.types;
  const samples = looksAtWhole && infers ? await firstRows(mapping, source) : [];
  if (!makesTable || !output.tableTypes) {
    const types = withPlace(output.types);
    // A table leaves out a column that its rows never use, but one shard cannot know what the others use.
    const columns = makesTable && shard && types ? Object.keys(types) : undefined;
    return { settings: { ...common, gives, types, columns }, batches, samples };
  }

  const peeked = looksAtWhole ? source.read() : batches;
  const { items, seen } = await firstItems(mapping, peeked, run);
  if (looksAtWhole) await peeked.return(undefined);
  const types = withPlace(output.tableTypes(items));
  const settings: BatchSettings = { ...common, gives, types, columns: Object.keys(types ?? {}) };
  return { settings, batches: looksAtWhole ? batches : resumed(seen, batches), samples, first: items[0] };
}

function namingOf({ files, joinsSplits }: Source): { namesFiles: boolean; namesLines: boolean; joinsSplits: boolean } {
  const namesLines = files.some(({ isLog }) => isLog);
  return { namesFiles: files.length > 1 || namesLines, namesLines, joinsSplits };
}

async function firstRows<Item extends object>(mapping: Mapping<Item>, source: Source): Promise<readonly Row[]> {
  const runBatch = await createBatchRunner(mapping, { gives: "rows", skipsBadRows: true, ...namingOf(source) });
  for await (const batch of source.read()) return (await runBatch(batch)).rows;
  return [];
}

/** The batches wait in memory while the first good row is looked for. */
const MAX_PEEKED_BATCHES = 200;

/** Which kind a table holds is up to the data: it is the kind of the first good row. */
async function firstItems<Item extends object>(
  mapping: Mapping<Item>,
  batches: AsyncGenerator<RawBatch>,
  run: Run,
): Promise<{ items: Item[]; seen: RawBatch[] }> {
  const runBatch = await createBatchRunner(mapping, { gives: "items", skipsBadRows: true }, run.runLongStep);
  const seen: RawBatch[] = [];
  while (seen.length < MAX_PEEKED_BATCHES) {
    const { done, value: batch } = await batches.next();
    if (done) break;
    seen.push(batch);
    for (const rows of mapping.output?.optionalColumn ? [batch.rows] : batch.rows.map((row) => [row])) {
      const { items } = await runBatch({ file: batch.file, rows });
      if (items.length > 0) return { items: items.map(({ item }) => item), seen };
    }
  }
  return { items: [], seen };
}

async function* resumed(seen: RawBatch[], rest: AsyncGenerator<RawBatch>): AsyncGenerator<RawBatch> {
  try {
    yield* seen.splice(0);
    yield* rest;
  } finally {
    await rest.return(undefined);
  }
}
