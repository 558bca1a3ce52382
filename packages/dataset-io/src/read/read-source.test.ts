import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import lz4 from "lz4js";
import { describe, expect, test } from "vitest";
import { writeRows } from "../index.js";
import { collect, fileWith, read, scratchPath, values } from "../testing/scratch-files.js";
import { readBlob } from "../web.js";

const ROWS = [
  { code: "007", text: 'a, "b";\nç' },
  { code: "1e3", text: "😀" },
];
const LINES = ROWS.map((row) => JSON.stringify(row)).join("\n");
const CSV = 'code,text\n007,"a, ""b"";\nç"\n1e3,😀\n';

/** One frame with one stored block. */
function zstd(content) {
  const bytes = Buffer.from(content);
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0, 0, 0]);
  header.writeUIntLE((bytes.length << 3) | 1, 6, 3);
  return Buffer.concat([header, bytes]);
}

async function written(extension) {
  await writeRows(scratchPath(`written.${extension}`), ROWS);
  return readFileSync(scratchPath(`written.${extension}`));
}

const CONTENTS = {
  "JSON Lines": LINES,
  "a JSON array": JSON.stringify(ROWS, null, 2),
  Parquet: await written("parquet"),
  Arrow: await written("arrow"),
};
const PACKERS = {
  plain: (content) => content,
  gzip: (content) =>
    Buffer.concat([gzipSync(Buffer.from(content).subarray(0, 9)), gzipSync(Buffer.from(content).subarray(9))]),
  zstd,
  lz4: (content) => lz4.compress(Buffer.from(content)),
};

describe.each(Object.entries(PACKERS))("%s", (_, pack) => {
  test.each(Object.keys(CONTENTS))("%s is told by its content, whatever its name", async (format) => {
    const bytes = pack(CONTENTS[format]);
    for (const name of ["data", "data.csv", "DATA.JSON", "data.txt.gz"]) {
      expect(await values(fileWith(name, bytes))).toEqual(ROWS);
    }
    const fromBlob = await collect(readBlob(new Blob([bytes])));
    expect(fromBlob.map(({ value }) => value)).toEqual(ROWS);
  });

  test.each(["a.csv", "a.tsv", "a.txt", "a", "a.CSV.zst"])("a table is read from %s", async (name) => {
    expect(await values(fileWith(name, pack(CSV)))).toEqual(ROWS);
  });
});

test.each(["gzip", "zstd", "lz4"])("a %s file that is cut anywhere is refused", async (codec) => {
  const whole = PACKERS[codec](LINES);
  const firstMember = gzipSync(Buffer.from(LINES).subarray(0, 9)).length;
  for (let length = 4; length < whole.length; length++) {
    if (codec === "gzip" && length === firstMember) continue;
    await expect(read(fileWith("cut.jsonl", whole.subarray(0, length)))).rejects.toThrow(/cut off/);
  }
});

test("an Arrow stream that is cut anywhere is refused, and two may follow each other", async () => {
  for (let length = 4; length < CONTENTS.Arrow.length; length += 4) {
    await expect(read(fileWith("cut.arrow", CONTENTS.Arrow.subarray(0, length)))).rejects.toThrow(/cut off/);
  }
  expect(await values(fileWith("two.arrow", Buffer.concat([CONTENTS.Arrow, CONTENTS.Arrow])))).toEqual([
    ...ROWS,
    ...ROWS,
  ]);
});

test.each([
  ["cut.parquet", "PAR1 and no more", /cut off/],
  ["pointer.parquet", "version https://git-lfs.github.com/spec/v1", /git lfs pull/],
  ["text.parquet", LINES, /neither Parquet nor Arrow/],
  ["page.jsonl", "<!DOCTYPE html>\n<html>", /web page/],
  ["a.jsonl.bz2", "BZh91AY&SY\0\0", /bzip2 -dc/],
  ["a.jsonl.xz", "\xfd7zXZ\0\0", /xz -dc/],
  ["a.zip", "PK\x03\x04\0\0", /zip archive/],
  ["a.tar.gz", gzipSync(`${"a.jsonl".padEnd(257, "\0")}ustar\0`), /tar archive/],
  ["story.txt", "It was late, and the tide was out.\nNobody came, so we left.\n\nThe end", /plain text/],
  ["poem.txt", "The sea\nred, green\nblue\n", /plain text/],
  ["wide.jsonl", Buffer.from(`\ufeff${LINES}`, "utf16le"), /UTF-16. Pass encoding: "utf-16le"/],
])("%s gets a message that names the cause", async (name, content, message) => {
  const file = fileWith(name, typeof content === "string" ? Buffer.from(content, "latin1") : content);
  await expect(read(file)).rejects.toMatchObject({ message: expect.stringMatching(message), place: { file } });
});

test("another encoding is named as the cause, and can be given", async () => {
  const file = fileWith("latin.csv", Buffer.from("text,n\nabc,1\ncafé,2\n", "latin1"));
  await expect(read(file)).rejects.toMatchObject({ option: "encoding", place: { file, line: 3, row: 1 } });
  expect((await values(file, { encoding: "windows-1252" }))[1].text).toBe("café");
});

test("a File's name is the place of its rows", async () => {
  await expect(collect(readBlob(new File(['{"a":1}\n{'], "rows.jsonl")))).rejects.toThrow(/^rows.jsonl:2: /);
});
