import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { wordTokenizer } from "./testing/word-tokenizer.js";
import { loadReader } from "./transformers.js";

test("a model is asked of HF_ENDPOINT, and of nobody under HF_HUB_OFFLINE", async () => {
  const asked = [];
  const hub = createServer((request, response) => {
    asked.push(request.url);
    response.writeHead(404, { connection: "close" }).end();
  }).listen(0, "127.0.0.1");
  await once(hub, "listening");
  onTestFinished(() => {
    hub.close();
    vi.unstubAllEnvs();
  });
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${hub.address().port}`);

  vi.stubEnv("HF_HUB_OFFLINE", "1");
  await expect(loadReader(wordTokenizer(), "some/model")).rejects.toMatchObject({ code: "invalid-model" });
  expect(asked).toEqual([]);
  vi.stubEnv("HF_HUB_OFFLINE", "0");
  await expect(loadReader(wordTokenizer(), "some/model")).rejects.toMatchObject({ code: "invalid-model" });
  expect(asked).toContain("/some/model/resolve/main/config.json");
});

test("a signal stops the loading", async () => {
  const signal = AbortSignal.abort(new Error("stopped"));
  await expect(loadReader(wordTokenizer(), "some/model", { signal })).rejects.toThrow("stopped");
});
