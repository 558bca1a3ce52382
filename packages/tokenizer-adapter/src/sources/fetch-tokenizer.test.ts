import { expect, test } from "vitest";
import { fetchTokenizer } from "../index.js";
import { tinyBert } from "../testing/tiny-bert.js";
import { ggufFile, TINY_LLAMA } from "../testing/vocabulary-files.js";

const COMMIT = "c".repeat(40);
const FILES = { ...tinyBert().toFiles(), "model.gguf": Buffer.concat([ggufFile(TINY_LLAMA), Buffer.alloc(9e6)]) };

/** A `fetch` that answers from `FILES`, and reaches no server. */
function fakeFetch(missing = () => new Response(null, { status: 404 })) {
  async function fetch(url, { headers }) {
    const file = FILES[new URL(url).pathname.split("/").at(-1)];
    const [start, last] = headers.range?.match(/\d+/g).map(Number) ?? [0, Infinity];
    const body = file && Buffer.from(file).subarray(start, last + 1);
    fetch.asked.push({ url, headers, bytes: body?.length ?? 0 });
    return body
      ? new Response(body, { status: headers.range ? 206 : 200, headers: { "x-repo-commit": COMMIT } })
      : missing();
  }
  return Object.assign(fetch, { asked: [] });
}

function fakeCache() {
  const kept = new Map();
  return { match: async (key) => kept.get(key)?.clone(), put: async (key, response) => void kept.set(key, response) };
}

test("a model's files all come from one commit, with progress and the token", async () => {
  const [fetch, progress] = [fakeFetch(), []];
  const tokenizer = await fetchTokenizer("org/model", {
    fetch,
    token: "secret",
    onProgress: (step) => progress.push(step),
  });
  expect(tokenizer.vocabSize).toBe(15);
  expect(fetch.asked.slice(1).filter(({ url, headers }) => !url.includes(COMMIT) || !headers.authorization)).toEqual(
    [],
  );
  expect(progress.at(-1)).toMatchObject({ file: "tokenizer.json", loaded: FILES["tokenizer.json"].length });
});

test("the cache spares later downloads, and serves when the connection is gone", async () => {
  const [fetch, cache] = [fakeFetch(), fakeCache()];
  await fetchTokenizer("org/model", { fetch, cache });
  fetch.asked.length = 0;
  await fetchTokenizer("org/model", { fetch, cache });
  expect(fetch.asked).toHaveLength(1);
  const offline = await fetchTokenizer("org/model", { cache, fetch: () => Promise.reject(new TypeError("offline")) });
  expect(offline.notices).toMatchObject([{ code: "cached-copy" }]);
});

test.each(["https://app.test/bert", "https://app.test/bert/", "https://app.test/bert/tokenizer.json?v=1"])(
  "%s is a folder, on a server that answers missing files with a page, and gets no token",
  async (url) => {
    const fetch = fakeFetch(() => new Response("<html>", { headers: { "content-type": "text/html" } }));
    expect((await fetchTokenizer(url, { fetch, token: "secret" })).specialTokens.cls.id).toBe(2);
    expect(fetch.asked.filter(({ headers }) => headers.authorization)).toEqual([]);
  },
);

test.each(["org/model/model.gguf", "https://app.test/model.gguf"])(
  "of %s only the start is asked for",
  async (name) => {
    const fetch = fakeFetch();
    expect([...(await fetchTokenizer(name, { fetch })).encode("ab").ids]).toEqual([1, 7]);
    expect(fetch.asked.map(({ bytes }) => bytes)).toEqual([2e6]);
  },
);

test("a signal stops it, and a refusal has its status and URL", async () => {
  const stop = new AbortController();
  const stopped = fetchTokenizer("org/model", {
    fetch: fakeFetch(),
    signal: stop.signal,
    onProgress: () => stop.abort(),
  });
  await expect(stopped).rejects.toMatchObject({ name: "AbortError" });
  const fetch = async () => new Response(null, { status: 403, headers: { "x-error-code": "GatedRepo" } });
  await expect(fetchTokenizer("org/model", { fetch })).rejects.toMatchObject({
    code: "hub-access-denied",
    status: 403,
    url: expect.stringContaining("org/model"),
  });
});

test.each([
  ["https://ann:secret@app.test/bert", undefined],
  ["org/model", "https://ann:secret@hub.test"],
])("a password in an address is refused, and not quoted (%#)", async (source, endpoint) => {
  const { message } = await fetchTokenizer(source, { endpoint }).catch((error) => error);
  expect(message).toContain("no user or password");
  expect(message).not.toContain("secret");
});
