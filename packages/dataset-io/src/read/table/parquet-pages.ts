// The library reads a page without a look at its checksum, or at that of its compression. These wrappers look.

import { phrase, quote } from "@x/contracts";
import type { AsyncBuffer, Compressors, FileMetaData } from "hyparquet";
import { errorAt } from "../../dataset-error.js";
import { decodeBuffer, loadZstd } from "../bytes/frames.js";
import { checkGzipMember, loadCrc32 } from "../bytes/gunzip.js";

/** The file, with the pages of each column chunk verified as the library fetches it. */
export async function withPageChecks(file: AsyncBuffer, metadata: FileMetaData, name: string): Promise<AsyncBuffer> {
  const [{ parquetHeader }, crc32] = await Promise.all([import("hyparquet/src/column.js"), loadCrc32()]);
  const chunks = new Map<number, { length: number; column: string }>();
  for (const { meta_data: chunk } of metadata.row_groups.flatMap(({ columns }) => columns)) {
    if (!chunk) continue;
    const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
    chunks.set(start, { length: Number(chunk.total_compressed_size), column: chunk.path_in_schema[0] });
  }
  const starts = [...chunks.keys()].sort((one, other) => one - other);

  function verify(bytes: Uint8Array, column: string): void {
    const reader = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
    while (reader.offset < bytes.length) {
      const { crc, compressed_page_size: size } = parquetHeader(reader);
      // A writer gives every page a checksum, or none.
      if (crc === undefined) return;
      if (!(size >= 0) || crc32(bytes.subarray(reader.offset, reader.offset + size)) !== (crc | 0)) {
        const reason = phrase`a page of the column ${quote(column)} does not match its checksum. The file is damaged, so get it again`;
        throw errorAt({ file: name }, "invalid-file", reason);
      }
      reader.offset += size;
    }
  }

  async function slice(from: number, to?: number): Promise<ArrayBuffer> {
    const buffer = await file.slice(from, to);
    let at = 0;
    for (let step = 2 ** 30; step >= 1; step /= 2) if (starts[at + step - 1] < from) at += step;
    for (; starts[at] < from + buffer.byteLength; at++) {
      const { length, column } = chunks.get(starts[at]) as { length: number; column: string };
      const offset = starts[at] - from;
      if (offset + length <= buffer.byteLength) verify(new Uint8Array(buffer, offset, length), column);
    }
    return buffer;
  }
  return { byteLength: file.byteLength, slice };
}

export async function loadCompressors(metadata: FileMetaData): Promise<Compressors> {
  const [{ compressors }, crc32] = await Promise.all([import("hyparquet-compressors"), loadCrc32()]);
  const checking: Compressors = { ...compressors };
  const { GZIP: gunzip } = compressors as Required<Compressors>;
  checking.GZIP = (page, length): Uint8Array => {
    const content = gunzip(page, length);
    checkGzipMember(page, content, crc32);
    return content;
  };
  if (metadata.row_groups.some(({ columns }) => columns.some(({ meta_data: chunk }) => chunk?.codec === "ZSTD"))) {
    const zstd = await loadZstd();
    checking.ZSTD = (page, length): Uint8Array => decodeBuffer(zstd, page, length);
  }
  // A column of nulls has an empty page, on which the library's LZ4 fails.
  const entries = Object.entries(checking).map(([codec, decompress]) => [
    codec,
    (page: Uint8Array, length: number): Uint8Array => (length === 0 ? new Uint8Array() : decompress(page, length)),
  ]);
  return Object.fromEntries(entries);
}
