import { expect, test } from "vitest";
import { createChatEncoder } from "../index.js";
import { assistant, eachMessage, markedText, TOKENIZER, user } from "../testing/chats.js";

const PARTS = "{% for p in m.content %}{{ '<picture>' if p.type == 'image' else p.text }}{% endfor %}";
const template = eachMessage(`<{{ m.role }}>${PARTS}<end>`, "<assistant>");
/** A picture's name is its number of tokens. */
const pictures = {
  placeholder: "<picture>",
  expand: (images) => images.map(({ source }) => "<picture>".repeat(Number(source))),
};
const showing = (tokens, at = 0) => ({ images: [{ source: String(tokens), at }] });
const encoderWith = (options) => createChatEncoder(TOKENIZER, { template, pictures, ...options });
const TALK = [user("Q", showing(2)), assistant("A"), user("Q", showing(3, 1)), assistant("A")];

function encode(messages, options) {
  const [sample] = encoderWith(options).encode({ messages }).samples;
  return [markedText(TOKENIZER, sample).replaceAll("<picture>", "▣"), sample.images.map(({ source }) => source)];
}

test("each picture becomes its tokens, where it stands", () => {
  expect(encode(TALK)).toEqual(["<user>▣▣Q<end><assistant>⟦A<end>⟧<user>Q▣▣▣<end><assistant>⟦A<end>⟧", ["2", "3"]]);
});

test("no picture token is trained, in an answer or with all the text", () => {
  expect(encode([user("Q"), assistant("AB", showing(2, 1))])[0]).toBe("<user>Q<end><assistant>⟦A⟧▣▣⟦B<end>⟧");
  expect(encode(TALK.slice(0, 2), { train: "all" })[0]).toBe("⟦<user>⟧▣▣⟦Q<end><assistant>A<end>⟧");
});

test.each(["turn", "cut"])("no cut by %s splits a picture, and a sample lists only those that it holds", (overflow) => {
  for (let maxLength = 8; maxLength < 20; maxLength++) {
    const [text, images] = encode(TALK, { maxLength, overflow });
    expect(text.match(/▣+/g).map(({ length }) => String(length))).toEqual(images);
  }
});

test("pairs, KTO rows and prompts have the pictures in their prompt", () => {
  const encoder = encoderWith();
  const messages = TALK.slice(0, 1);
  const { ids: promptIds, images } = encoder.encodePrompt({ messages });
  const preference = { chosen: [assistant("A")], rejected: [assistant("B")] };
  expect(TOKENIZER.decode(promptIds)).toBe("<user><picture><picture>Q<end><assistant>");
  expect(encoder.encodeAny({ messages, preference }).samples).toMatchObject([{ promptIds, images }]);
  expect(encoder.encodeAny({ messages: TALK.slice(0, 2), label: false }).samples).toMatchObject([
    { promptIds, images },
  ]);
  const inAnswer = { ...preference, chosen: [assistant("A", showing(1))] };
  expect(() => encoder.encodeAny({ messages, preference: inAnswer })).toThrow(/cannot hold a picture/);
});

test("a typed placeholder stands for no picture", () => {
  const [{ ids }] = encoderWith().encode({ messages: [user("<picture>", showing(2)), assistant("A")] }).samples;
  expect(ids.filter((id) => id === TOKENIZER.tokenToId("<picture>"))).toHaveLength(2);
});

test("a model that takes no pictures, and a template that prints none, are refused", () => {
  expect(() => encode(TALK, { pictures: undefined })).toThrow(/the model takes none/);
  expect(() => encode(TALK, { template: template.replace("<picture>", "<photo>") })).toThrow(
    /for 0 of the row's 2 pictures/,
  );
  for (const textOnly of ["chatml", eachMessage("{{ m.role + m.content }}</s>")])
    expect(() => encode(TALK, { template: textOnly })).toThrow(/shows no pictures/);
});

test("a turn is served whether the picture of an earlier row stood before its text or after it", () => {
  const encoder = encoderWith({ splitTurns: false });
  const noticesWith = (at) => encoder.encode({ messages: [user("What?", showing(2, at)), assistant("A")] }).notices;
  expect([0, 0, 5, 2].flatMap(noticesWith)).toEqual([]);
});
