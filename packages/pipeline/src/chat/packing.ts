// Packing: several samples become one row of nearly full length.
import type { Pack } from "@x/chat-formats";
import { type LabelledTokens, option, phrase, tokenColumnTypes } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { ChatOptions } from "../options/chat.js";
import { optionError } from "../pipeline-error.js";
import type { Gatherer, PlaceColumns } from "../run/mapping.js";
import { IMAGE_TYPES, type Sample } from "./sample.js";

type Placed = LabelledTokens & Pick<Sample, "images" | "kept"> & { readonly place: PlaceColumns };

/** It takes samples of the kind `sft` only. Those of one row share a pack if they fit in one. */
export interface SamplePacker extends Required<Gatherer<Sample>> {
  /** By default a sample starts a row if its place is new. A row that a weight repeats has the same place again. */
  push(sample: Sample, place: PlaceColumns, startsRow?: boolean): Row[];
}

export async function openPacker({
  maxLength,
  packWindow,
}: Pick<ChatOptions, "maxLength" | "packWindow">): Promise<SamplePacker> {
  if (maxLength === undefined) throw optionError(phrase`${option("pack")} needs ${option("maxLength")}`);
  const { createPacker } = await import("@x/chat-formats");
  const packer = createPacker<Placed>({ maxLength, window: packWindow });
  const row: Placed[] = [];
  const finishRow = (): Row[] => packer.push(row.splice(0)).map(packToRow);
  return {
    // A pack has no attention mask: with one, transformers would ignore the positions and attend across samples.
    types: (namesFiles) => ({
      rows: { list: "int64" },
      ...(namesFiles && { files: { list: "string" } }),
      ...tokenColumnTypes("input_ids", "labels", "position_ids", "seq_lengths"),
      ...IMAGE_TYPES,
    }),
    push(sample, place, startsRow = place.row !== row[0]?.place.row || place.file !== row[0].place.file): Row[] {
      if (sample.kind !== "sft") throw new Error(`a ${sample.kind} sample reached the packer`);
      const packs = startsRow ? finishRow() : [];
      const { ids, labels, images, kept } = sample;
      row.push({ ids, labels, images, kept, place });
      return packs;
    },
    end: () => [...finishRow(), ...packer.end().map(packToRow)],
  };
}

function packToRow({ ids, labels, positionIds, samples }: Pack<Placed>): Row {
  const places = samples.map(({ place }) => place);
  // A column that was kept becomes a list, with a value for each sample.
  const keptNames = new Set(samples.filter(({ kept }) => kept).flatMap(({ kept = {} }) => Object.keys(kept)));
  return {
    ...(places[0].dataset !== undefined && { datasets: places.map(({ dataset }) => dataset) }),
    rows: places.map(({ row }) => row),
    ...(places[0].file !== undefined && { files: places.map(({ file }) => file) }),
    input_ids: ids,
    labels,
    position_ids: positionIds,
    seq_lengths: samples.map((sample) => sample.ids.length),
    ...(samples.some(({ images }) => images) && { images: samples.flatMap(({ images }) => images ?? []) }),
    ...Object.fromEntries(Array.from(keptNames, (name) => [name, samples.map(({ kept }) => kept?.[name] ?? null)])),
  };
}
