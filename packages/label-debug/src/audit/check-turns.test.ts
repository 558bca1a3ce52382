import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { audit, found, rowOf, tokenizer } from "../testing/rows.js";

const model = tokenizer.withTokens(
  ["[INST]", "[/INST]", "</s>", "<|channel|>", "<|message|>", "<tool_call>"].map((text) => ({ text, special: true })),
);
const check = (marked, turnMarkers) => found([rowOf(marked, model)], turnMarkers && { turnMarkers }, model);

describe("an answer that is partly masked", () => {
  test.each([
    ["its first tokens", "U:a$\nA:It is{ four.$}"],
    ["its middle", "U:a$\nA:{It} is{ four.$}"],
    ["its end", "U:a$\nA:{It is} four.{$}"],
    ["all but its stop token", "U:a$\nA:It is four.{$}"],
    ["part of its reasoning", "U:a$\nA:<think>Two and{ two.</think>Four.$}"],
    ["words after its reasoning", "U:a$\nA:<think>Hm.</think>It is{ four.$}"],
    ["the token that opens a call", "U:a$\nA:<tool_call>{pay$}"],
  ])("is an error: %s", (_, marked) => expect(check(marked)).toEqual(["answer-partly-masked 0"]));

  test.each([
    ["whole reasoning", "U:a$\nA:<think>\nHm.\n</think>\n\n{Four.$}"],
    ["reasoning between trained tags", "U:a$\nA:{<think>}Hm.{</think>Four.$}"],
    ["reasoning in a channel", "U:a$\nA:<|channel|>analysis<|message|>Hm.<|channel|>final<|message|>{Four.$}"],
    ["a channel's name", "U:a$\nA:<|channel|>thought\n{Hm. Four.$}"],
    ["white space", "U:a$\nA:\n\n{Four.$}"],
  ])("is on purpose: %s", (_, marked) => expect(check(marked)).toEqual([]));

  test("reasoning may end in the template's own words", () => {
    const markers = { assistantHeaders: ["Bot:"], promptHeaders: ["User:"], stopTokens: ["</s>"] };
    const marked = "User: a Bot: Hm. Final answer:{ Four.</s>}";
    expect(check(marked, markers)).toEqual(["answer-partly-masked 0"]);
    expect(check(marked, { ...markers, reasoningEnds: [" Final answer:"] })).toEqual([]);
  });

  test("any masked stretch of words is found, and flagged exactly", () => {
    const words = " one two three four five six seven".match(/ \w+/g);
    const cuts = fc.uniqueArray(fc.nat(words.length), { minLength: 2, maxLength: 2 });
    fc.assert(
      fc.property(cuts, (cut) => {
        const [from, to] = cut.sort();
        const [head, hole, tail] = [words.slice(0, from), words.slice(from, to), words.slice(to)].map((part) =>
          part.join(""),
        );
        const [{ excerpt }] = audit([rowOf(`U:a$\nA:{${head}}${hole}{${tail}$}`)]).findings;
        expect(excerpt.flatMap(({ flagged, text }) => (flagged ? text : [])).join("")).toBe(hole);
      }),
    );
  });
});

describe("plain text", () => {
  test.each([
    ["trained whole", "{Some prose.}"],
    ["documents with a masked BOS", "<s>{One.$}<s>{Two.$}"],
  ])("is no fault: %s", (_, marked) => {
    const { findings, skipped } = audit([rowOf(marked)]);
    expect(findings).toEqual([]);
    expect(skipped).toContainEqual({ check: "prompt-trained", reason: "there is plain text, trained whole, in 1 row" });
  });

  test("a conversation that is trained whole is not plain text", () => {
    expect(check("{U:a$\nA:b$}")).toEqual(["prompt-trained 0"]);
  });
});

describe("where the header only closes a prompt", () => {
  const markers = { assistantHeaders: ["[/INST]"], promptHeaders: ["[INST]"], stopTokens: ["</s>"] };

  test.each([
    ["a first answer", "<s>{Hello</s>}[INST]a[/INST]{b</s>}"],
    ["two answers in a row", "<s>[INST]a[/INST]{One</s>Two</s>}[INST]c[/INST]{d</s>}"],
    ["an answer after a bare system prompt", "<s>Be brief.{Hello</s>}[INST]a[/INST]{b</s>}"],
    ["an answer alone", "<s>{Hello</s>}"],
  ])("%s is no fault", (_, marked) => expect(check(marked, markers)).toEqual([]));

  test("another template's turns are not taken for answers that have no header", () => {
    expect(check("<s>User: a</s>Bot:{ b</s>}", markers)).toEqual(["no-turns 0"]);
  });

  test.each(["<s>[INST]{a}[/INST]{b</s>}", "<s>[INST]a[/INST]{b</s>[INST]c[/INST]d</s>}"])(
    "a trained prompt still is: %s",
    (marked) => expect(check(marked, markers)).toEqual(["prompt-trained 0"]),
  );
});

describe("where headers are plain words", () => {
  const markers = { assistantHeaders: ["Assistant:"], promptHeaders: ["User:"], stopTokens: [] };

  test.each([[[]], [["</s>"]]])("an answer may quote one, with the stop tokens %j", (stopTokens) => {
    const stop = stopTokens.join("");
    const marked = `User: a\nAssistant:{ Type this.\nUser: hi${stop}}\nUser: Thanks\nAssistant:{ Bye${stop}}`;
    expect(check(marked, { ...markers, stopTokens })).toEqual([]);
  });

  test("a header may be indented", () => {
    const marked = "\n    User: a\n    Assistant:{ b}\n    User: c\n    Assistant:{ d}";
    expect(check(marked, { ...markers, promptHeaders: ["\n    User: "] })).toEqual([]);
  });

  test("a mask that ends late is an error", () => {
    expect(check("User: a\nAssistant:{ b\nUser:} c\nAssistant:{ d}", markers)).toEqual(["prompt-trained 0"]);
  });

  test("a whole exchange inside an answer is a warning, and an error once most rows have one", () => {
    const rows = [..."abc"].map((text) => rowOf(`User: ${text}\nAssistant:{ b\nUser: c\nAssistant: d}`));
    const severities = (given) => audit(given, { turnMarkers: markers }).findings.map(({ severity }) => severity);
    expect([severities(rows.slice(0, 1)), severities(rows)]).toEqual([["warning"], ["error"]]);
  });
});

test("where one token alone parts the turns, any turn may be an answer", () => {
  const markers = { assistantHeaders: ["</s>"], promptHeaders: [], stopTokens: ["</s>"] };
  expect(check("Be brief.</s>a</s>{b</s>}c</s>{d</s>}", markers)).toEqual([]);
  expect(check("Be brief.</s>a</s>{One</s>Two</s>}", markers)).toEqual([]);
  expect(check("Be brief.</s>a</s>{b}</s>c</s>{d</s>}", markers)).toEqual(["stop-untrained 0"]);
});
