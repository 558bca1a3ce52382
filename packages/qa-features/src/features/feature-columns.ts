import type { Tokenizer } from "@x/tokenizer-adapter";
import type { ExampleId } from "../examples/example.js";
import { holds } from "./answer-tokens.js";
import type { EncodedContext } from "./encoded-context.js";
import type { FeatureColumn, FeatureMode, ReaderKind } from "./feature.js";
import type { ExampleLabel } from "./label-example.js";
import { clsLocator } from "./pair-layout.js";
import { offsetMapping, type Window } from "./split-windows.js";

/** What all the windows of one example share. */
export interface ExampleFacts {
  readonly id: ExampleId | undefined;
  readonly context: EncodedContext;
  readonly label: ExampleLabel | undefined;
}

/** A column's name, and how a window's value for it is made. */
export interface ColumnMaker {
  readonly name: FeatureColumn;
  readonly make: (window: Window, example: ExampleFacts) => unknown;
}

export interface ColumnChoice {
  readonly reader: ReaderKind;
  readonly mode: FeatureMode;
  readonly tokenTypeIds: boolean;
  readonly beam: boolean;
  readonly labelsByWindow: boolean;
}

const OFFSETS = column("offset_mapping", (window, { context }) => offsetMapping(window, context));
const EXAMPLE_ID = column("example_id", (_, { id }) => id);

export function columnMakers(tokenizer: Tokenizer, choice: ColumnChoice): ColumnMaker[] {
  const columns = [
    column("input_ids", ({ input }) => input.ids),
    column("attention_mask", ({ input }) => input.attentionMask),
  ];
  if (choice.tokenTypeIds) columns.push(column("token_type_ids", ({ input }) => input.typeIds));
  return columns.concat(choice.reader === "sketch" ? sketchColumns(choice) : intensiveColumns(tokenizer, choice));
}

function column(name: FeatureColumn, make: ColumnMaker["make"]): ColumnMaker {
  return { name, make };
}

function sketchColumns({ mode, labelsByWindow }: ColumnChoice): ColumnMaker[] {
  const labels = column("labels", (window, { label }) =>
    Number(labelsByWindow ? !holds(window, label?.tokens) : label?.impossible),
  );
  return { train: [OFFSETS, labels], eval: [OFFSETS, EXAMPLE_ID, labels], test: [OFFSETS, EXAMPLE_ID] }[mode];
}

function intensiveColumns(tokenizer: Tokenizer, { mode, beam }: ColumnChoice): ColumnMaker[] {
  const locateCls = clsLocator(tokenizer);

  function clsIndex({ input, held }: Window): number {
    return locateCls(input.attentionMask, held.end - held.start);
  }

  function position(window: Window, { label }: ExampleFacts, edge: "first" | "last"): number {
    const tokens = label?.tokens;
    return holds(window, tokens) ? window.held.position + tokens[edge] - window.held.start : clsIndex(window);
  }

  function pMask(window: Window): Float32Array {
    const { position, start, end } = window.held;
    const mask = new Float32Array(window.input.ids.length).fill(1).fill(0, position, position + end - start);
    mask[clsIndex(window)] = 0;
    return mask;
  }

  const labels = [
    column("start_positions", (window, example) => position(window, example, "first")),
    column("end_positions", (window, example) => position(window, example, "last")),
    column("is_impossibles", (window, { label }) => Number(!holds(window, label?.tokens))),
  ];
  const columns = mode === "train" ? labels : [OFFSETS, EXAMPLE_ID];
  if (beam) columns.push(column("cls_index", clsIndex), column("p_mask", pMask));
  return columns;
}
