// Packing: several samples become one row of nearly full length.
import type { Pack } from "@x/chat-formats";
import { type LabelledTokens, option, phrase, tokenColumnTypes } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { ChatOptions } from "../options/chat.js";
import { optionError } from "../pipeline-error.js";
import type { Gatherer, PlaceColumns } from "../run/mapping.js";
import { IMAGE_TYPES, type Sample } from "./sample.js";

type Placed = LabelledTokens & Pick<Sample, "images" | "kept"> & { readonly place: PlaceColumns };

/** It takes samples of the kind `sft` only. */
export async function openPacker({
  maxLength,
  packWindow,
}: Pick<ChatOptions, "maxLength" | "packWindow">): Promise<Required<Gatherer<Sample>>> {
  if (maxLength === undefined) throw optionError(phrase`${option("pack")} needs ${option("maxLength")}`);
  const { createPacker } = await import("@x/chat-formats");
  const packer = createPacker<Placed>({ maxLength, window: packWindow });
  return {
    // A pack has no attention mask: with one, transformers would ignore the positions and attend across samples.
    types: (namesFiles) => ({
      rows: { list: "int64" },
      ...(namesFiles && { files: { list: "string" } }),
      ...tokenColumnTypes("input_ids", "labels", "position_ids", "seq_lengths"),
      ...IMAGE_TYPES,
    }),
    push(sample, place): Row[] {
      if (sample.kind !== "sft") throw new Error(`a ${sample.kind} sample reached the packer`);
      return packer.push({ ...sample, place }).map(packToRow);
    },
    end: () => packer.end().map(packToRow),
  };
}

function packToRow({ ids, labels, positionIds, samples }: Pack<Placed>): Row {
  const places = samples.map(({ place }) => place);
  // A column that was kept becomes a list, with a value for each sample.
  const keptNames = new Set(samples.flatMap(({ kept = {} }) => Object.keys(kept)));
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
