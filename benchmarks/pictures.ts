// `chat` on rows with pictures on disk, beside rows of text with as many tokens.
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { realTokenizerFolder, scratchFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { contexts } from "./data.js";
import { eachRun, median, printTable, runCommand, times } from "./harness.js";

const ROWS = 10_000;
/** What Qwen2-VL makes of 640 x 480 pixels. */
const PICTURE_TOKENS = 391;
const TEMPLATE = `{% for turn in messages %}<|im_start|>{{ turn.role }}
{% if turn.content is string %}{{ turn.content }}{% else %}{% for part in turn.content %}{{ "<|image_pad|>" if part.type == "image" else part.text }}{% endfor %}{% endif %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}`;

const scratch = scratchFolder();
const at = (name: string): string => join(scratch.path, name);
copyFileSync(join(realTokenizerFolder("qwen3"), "tokenizer.json"), at("tokenizer.json"));
writeFileSync(at("tokenizer_config.json"), JSON.stringify({ eos_token: "<|im_end|>", chat_template: TEMPLATE }));
writeFileSync(at("preprocessor_config.json"), JSON.stringify({ image_processor_type: "Qwen2VLImageProcessor" }));

const tokenizer = await loadTokenizer(scratch.path);
const { ids } = tokenizer.encode(contexts("squad2-dev-half", "covid-qa").join(" "));
const textOf = (row: number, length: number): string => {
  const start = (row * PICTURE_TOKENS) % (ids.length - PICTURE_TOKENS);
  return tokenizer.decode(ids.subarray(start, start + length));
};

// No pixel is decoded, so a GIF of one pixel with padding serves.
const picture = Buffer.alloc(20_000);
picture.write("4749463839618002e0010000002c00000000010001000002024401003b", "hex");
const lines = { text: "", pictures: "" };
for (let row = 0; row < ROWS; row++) {
  const [question, output] = [textOf(row + 1, 15), textOf(row + 2, 40)];
  writeFileSync(at(`${row}.gif`), picture);
  lines.pictures += `${JSON.stringify({ image: `${row}.gif`, instruction: `<image>${question}`, output })}\n`;
  lines.text += `${JSON.stringify({ instruction: textOf(row, PICTURE_TOKENS) + question, output })}\n`;
}
for (const [name, text] of Object.entries(lines)) writeFileSync(at(`${name}.jsonl`), text);

function chat(name: string): number {
  const flags = ["--tokenizer", scratch.path, "--workers", "1", "-o", at("out.arrow")];
  return runCommand(["chat", at(`${name}.jsonl`), ...flags]).cpuSeconds;
}

// The two take turns, so that a slow spell of the machine falls on both.
const rounds = eachRun(() => [chat("text"), chat("pictures")]);
const [ofText, ofPictures] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
printTable([
  { Text: ofText.toFixed(2), Pictures: ofPictures.toFixed(2), "Pictures over text": times(ofPictures / ofText) },
]);
scratch.remove();
