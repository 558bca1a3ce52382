// The library reads a page without a look at its checksum, or at that of its compression, and may never return from one
// whose header lacks a field. These wrappers look.

import { phrase, quote, toPhrase } from "@x/contracts";
import type { AsyncBuffer, Compressors, FileMetaData } from "hyparquet";
import type { parquetHeader as readHeader } from "hyparquet/src/column.js";
import { errorAt } from "../../dataset-error.js";
import { decodeBuffer, loadZstd } from "../bytes/frames.js";
import { checkGzipMember, loadCrc32 } from "../bytes/gunzip.js";

export type PageHeader = ReturnType<typeof readHeader>;

interface Chunk {
  readonly length: number;
  readonly column: string;
  readonly valueCount: number;
}

/** The file, with the pages of each column chunk verified as the library fetches it. */
export async function withPageChecks(file: AsyncBuffer, metadata: FileMetaData, name: string): Promise<AsyncBuffer> {
  const [{ parquetHeader }, crc32] = await Promise.all([import("hyparquet/src/column.js"), loadCrc32()]);
  const chunks = new Map<number, Chunk>();
  for (const { meta_data: chunk } of metadata.row_groups.flatMap(({ columns }) => columns)) {
    if (!chunk) continue;
    const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
    const [length, valueCount] = [Number(chunk.total_compressed_size), Number(chunk.num_values)];
    chunks.set(start, { length, valueCount, column: chunk.path_in_schema[0] });
  }
  const starts = [...chunks.keys()].sort((one, other) => one - other);

  function verify(bytes: Uint8Array, { column, valueCount }: Chunk): void {
    function damaged(fault: string): Error {
      const reason = phrase`a page of the column ${quote(column)} ${toPhrase(fault)}. The file is damaged, so get it again`;
      return errorAt({ file: name }, "invalid-file", reason);
    }
    const reader = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
    for (let valuesLeft = valueCount; reader.offset < bytes.length; ) {
      const header = parquetHeader(reader);
      if (!isWhole(header)) throw damaged("has no valid header");
      const { crc, compressed_page_size: size } = header;
      if (crc !== undefined && crc32(bytes.subarray(reader.offset, reader.offset + size)) !== (crc | 0))
        throw damaged("does not match its checksum");
      reader.offset += size;
      valuesLeft -= (header.data_page_header ?? header.data_page_header_v2)?.num_values ?? 0;
      // What follows the last value need not be a page.
      if (valuesLeft <= 0 && crc === undefined) return;
    }
  }

  async function slice(from: number, to?: number): Promise<ArrayBuffer> {
    const buffer = await file.slice(from, to);
    let at = 0;
    for (let step = 2 ** 30; step >= 1; step /= 2) if (starts[at + step - 1] < from) at += step;
    for (; starts[at] < from + buffer.byteLength; at++) {
      const chunk = chunks.get(starts[at]) as Chunk;
      const offset = starts[at] - from;
      if (offset + chunk.length <= buffer.byteLength) verify(new Uint8Array(buffer, offset, chunk.length), chunk);
    }
    return buffer;
  }
  return { byteLength: file.byteLength, slice };
}

/** Whether the header has an encoding, and each size that its kind of page needs. */
function isWhole(header: PageHeader): boolean {
  const { data_page_header: first, data_page_header_v2: second, dictionary_page_header: dictionary } = header;
  const own = second ?? first ?? dictionary;
  const levels = second ? [second.repetition_levels_byte_length, second.definition_levels_byte_length] : [];
  const sizes = [header.compressed_page_size, header.uncompressed_page_size, own?.num_values, ...levels];
  return own?.encoding !== undefined && sizes.every((size) => typeof size === "number" && size >= 0);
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
