import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { pictureSize } from "../index.js";
import { fileWith, scratchPath } from "../testing/scratch-files.js";

const bytes = (text) => Buffer.from(text, "latin1");
const number = (value) => String.fromCharCode(value >> 8, value & 0xff);
const TURNED = "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
const long = (value) => number(value >>> 16) + number(value & 0xffff);
const chunk = (kind, content) => long(content.length) + kind + content + long(crc32(bytes(kind + content)));
const png = (...chunks) =>
  bytes(
    `\x89PNG\r\n\x1a\n${chunk("IHDR", "\0\0\0\x1e\0\0\0\x14\x08\x02\0\0\0")}${chunks.join("")}${chunk("IEND", "")}`,
  );

test("a note after the pixels turns the picture, from a file and from bytes", () => {
  const pixels = chunk("IDAT", "\0".repeat(40_000));
  expect(pictureSize(png(pixels))).toEqual({ width: 30, height: 20 });
  expect(pictureSize(png(pixels, chunk("eXIf", TURNED)))).toEqual({ width: 20, height: 30 });
  expect(pictureSize(fileWith("turned.png", png(pixels, chunk("eXIf", TURNED))))).toEqual({ width: 20, height: 30 });
});

test("a picture that cannot be measured is named", () => {
  const failure = (code, file) => expect.objectContaining({ code, place: { file } });
  const [absent, text, cut] = [
    scratchPath("absent.png"),
    fileWith("text.png", "Hi"),
    fileWith("cut.jpg", bytes("\xff\xd8\xff\xe0\x40")),
  ];
  expect(() => pictureSize(absent)).toThrow(failure("file-not-found", absent));
  expect(() => pictureSize(text)).toThrow(failure("invalid-picture", text));
  expect(() => pictureSize(cut)).toThrow(failure("invalid-picture", cut));
});
