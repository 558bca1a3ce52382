import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { createPictureExpander } from "../index.js";

const { sizes, models } = JSON.parse(readFileSync(new URL("fixtures/expansions.json", import.meta.url), "utf8"));

const tokenizerWith = (processor, tokenToId = () => 1) => ({ config: { processor }, tokenToId });

function expand(processor, [width, height], families = undefined) {
  const expander = createPictureExpander(tokenizerWith(processor), { sizeOf: () => ({ width, height }), families });
  return expander.expand([{ source: "a.png", at: 0 }])[0];
}

test.each(Object.keys(models))("%s gives its processor's text, from the files of transformers 4 and 5", (name) => {
  const { config, texts } = models[name];
  const { image_processor: preprocessorConfig, ...processorConfig } = config;
  for (const files of [{ processorConfig: config }, { preprocessorConfig, processorConfig }]) {
    const found = sizes.map((size) => {
      try {
        const text = expand(files, size);
        return `${text.length} ${crc32(text)}`;
      } catch (error) {
        expect(error.message).toMatch(/^a\.png: the model's processor refuses/);
        return null;
      }
    });
    expect(found).toEqual(texts);
  }
});

test("an unknown family is refused by name, until an app adds it", () => {
  const files = { preprocessorConfig: { image_processor_type: "SiglipImageProcessorFast" } };
  expect(() => expand(files, [8, 8])).toThrow(/"SiglipImageProcessorFast" is not known/);
  const own = {
    imageProcessors: ["SiglipImageProcessor"],
    create: () => ({ placeholder: "<p>", tokens: ["<p>"], expand: ({ width }) => "<p>".repeat(width) }),
  };
  expect(expand(files, [2, 8], [own])).toBe("<p><p>");
});

test("a model that only borrows an image processor, or lacks its tokens, is refused", () => {
  const preprocessorConfig = { image_processor_type: "Qwen2VLImageProcessor" };
  const borrowed = { preprocessorConfig: { ...preprocessorConfig, processor_class: "OtherProcessor" } };
  expect(() => expand(borrowed, [8, 8])).toThrow(/"OtherProcessor"/);
  const bare = tokenizerWith({ preprocessorConfig }, () => undefined);
  expect(() => createPictureExpander(bare, { sizeOf: () => ({ width: 8, height: 8 }) })).toThrow(
    /no token <\|image_pad\|>/,
  );
});
