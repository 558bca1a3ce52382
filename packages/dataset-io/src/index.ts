export { DatasetError, type DatasetErrorCode } from "./dataset-error.js";
export { DATA_FILE, type FindOptions, findInputs, type InputFile } from "./files/find-inputs.js";
export {
  type BatchOptions,
  describeRaw,
  type ReadOptions,
  readBatches,
  readBytes,
  readLines,
  readRows,
} from "./files/read-files.js";
export type { Shard } from "./files/shards.js";
export { chooseSplits, type SplitFile, splitKindOf } from "./files/splits.js";
export { type PictureSize, pictureSize } from "./pictures/picture-size.js";
export { rawSize } from "./read/batches.js";
export { createRowParser, type ParseOptions } from "./read/parse-row.js";
export type { RawBatch, RawContent, RawRow } from "./read/raw-row.js";
export type { PlacedRow, Row, RowPlace } from "./row.js";
export type { EncodeOptions } from "./write/codec.js";
export type { ColumnType, ColumnTypes } from "./write/column-types.js";
export { type DraftFolder, draftFolder, type HashedFile, hashFile } from "./write/draft-folder.js";
export { megatronIds } from "./write/megatron.js";
export { type OutputFormat, outputFormatOf } from "./write/output-format.js";
export { writeWholeFile } from "./write/sinks.js";
export {
  createEncoder,
  type EncodedRows,
  openWriter,
  type RowWriter,
  type WriteOptions,
  writeRows,
} from "./write/write-rows.js";
