import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { scratchFolder } from "@x/testing";
import { expect, onTestFinished, test } from "vitest";
import { loadTokenizer } from "../node.js";
import { tinyBert } from "../testing/tiny-bert.js";
import { ggufFile, TINY_LLAMA } from "../testing/vocabulary-files.js";

const COMMIT = "c".repeat(40);
const FILES = {
  ...tinyBert().toFiles(),
  "chat_template.jinja": "{{ 1 }}",
  "additional_chat_templates/rag.jinja": "{{ 2 }}",
  "model.gguf": ggufFile(TINY_LLAMA),
};

async function serve(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handle(request, response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

function answerLikeHub({ url }, response) {
  const file = FILES[decodeURIComponent(url.replace(/^.*\/resolve\/\w+\//, ""))];
  response.setHeader("x-repo-commit", COMMIT);
  if (url.includes("/api/")) response.end(JSON.stringify([{ path: "additional_chat_templates/rag.jinja" }]));
  else if (file) response.end(file);
  else response.writeHead(404, { "x-error-code": "EntryNotFound" }).end();
}

function envFor({ url }, more) {
  const home = scratchFolder();
  onTestFinished(home.remove);
  return { HF_HOME: home.path, HF_ENDPOINT: url, ...more };
}

test("a model is downloaded into Python's cache, with its templates, and then loads offline", async () => {
  const hub = await serve(answerLikeHub);
  const env = envFor(hub);
  expect((await loadTokenizer("org/model", { env })).config.chatTemplates).toEqual({
    default: "{{ 1 }}",
    rag: "{{ 2 }}",
  });
  expect(readFileSync(join(env.HF_HOME, "hub/models--org--model/refs/main"), "utf8")).toBe(COMMIT);
  const asked = hub.requests.length;
  expect((await loadTokenizer("org/model", { env: { ...env, HF_HUB_OFFLINE: "1" } })).vocabSize).toBe(15);
  expect(hub.requests.length).toBe(asked);
});

test("the token goes to the hub, and not to the host that it redirects to", async () => {
  const storage = await serve(answerLikeHub);
  const hub = await serve((request, response) =>
    request.url.endsWith("/tokenizer.json")
      ? response.writeHead(302, { location: storage.url + request.url }).end()
      : answerLikeHub(request, response),
  );
  await loadTokenizer("org/model", { env: envFor(hub, { HF_TOKEN: "secret" }) });
  const tokensSeenBy = ({ requests }) => [...new Set(requests.map(({ headers }) => headers.authorization))];
  expect([tokensSeenBy(hub), tokensSeenBy(storage)]).toEqual([["Bearer secret"], [undefined]]);
});

test("requests go through HTTP_PROXY", async () => {
  const [hub, proxy] = [await serve(answerLikeHub), await serve(answerLikeHub)];
  await loadTokenizer("org/model", { env: envFor(hub, { HTTP_PROXY: proxy.url }) });
  expect([hub.requests.length, proxy.requests.length > 0]).toEqual([0, true]);
});

test.each([
  [403, "GatedRepo", /gated/],
  [401, "RepoNotFound", /no such model/],
  [404, "RevisionNotFound", /no branch/],
  [503, "", /unreachable/],
])("HTTP %i %s is explained", async (status, code, message) => {
  const hub = await serve((_, response) => response.writeHead(status, { "x-error-code": code }).end());
  await expect(loadTokenizer("org/model", { env: envFor(hub) })).rejects.toThrow(message);
});

test("an interrupted download leaves nothing that passes for whole", async () => {
  let breaksOff = true;
  const hub = await serve((request, response) => {
    if (!breaksOff || !request.url.endsWith("/tokenizer.json")) return answerLikeHub(request, response);
    response.writeHead(200, { "content-length": 9999 }).write("{", () => response.destroy());
  });
  const env = envFor(hub);
  await expect(loadTokenizer("org/model", { env })).rejects.toMatchObject({ code: "hub-unreachable" });
  await expect(loadTokenizer("org/model", { env, offline: true })).rejects.toMatchObject({
    code: "tokenizer-not-found",
  });
  breaksOff = false;
  expect((await loadTokenizer("org/model", { env })).vocabSize).toBe(15);
});

test("an https request asks HTTPS_PROXY for a tunnel, and NO_PROXY exempts a host", async () => {
  const [hub, proxy] = [await serve(answerLikeHub), await serve(answerLikeHub)];
  const tunnels = [];
  proxy.server.on("connect", ({ url }, socket) => tunnels.push(url) && socket.end("HTTP/1.1 502 No\r\n\r\n"));
  const secure = envFor({ url: hub.url.replace("http", "https") }, { HTTPS_PROXY: proxy.url });
  await expect(loadTokenizer("org/model", { env: secure })).rejects.toThrow(/502.*proxy/);
  await loadTokenizer("org/model", { env: envFor(hub, { HTTP_PROXY: proxy.url, NO_PROXY: "a.test, 127.0.0.1" }) });
  expect([tunnels[0], proxy.requests]).toEqual([new URL(hub.url).host, []]);
});

test.each([
  ["drops", true, (response) => response.destroy()],
  ["stalls", true, () => {}],
  ["drops, on a server without ranges,", false, (response) => response.destroy()],
])("a download that %s again and again goes on from where it was", async (_, takesRanges, breakOff) => {
  const file = Buffer.from(FILES["tokenizer.json"]);
  const step = Math.ceil(file.length / 7);
  const starts = [];
  const hub = await serve((request, response) => {
    if (!request.url.endsWith("/tokenizer.json")) return answerLikeHub(request, response);
    const asked = Number(request.headers.range?.match(/\d+/)[0] ?? 0);
    const [start, end] = [takesRanges ? asked : 0, starts.push(asked) * step];
    response.writeHead(start > 0 ? 206 : 200, { "content-length": file.length - start, "x-repo-commit": COMMIT });
    response.write(file.subarray(start, end), () => (end < file.length ? breakOff(response) : response.end()));
  });
  const { sourceFiles } = await loadTokenizer("org/model", { env: envFor(hub, { HF_HUB_DOWNLOAD_TIMEOUT: "0.5" }) });
  expect([readFileSync(sourceFiles["tokenizer.json"]), starts]).toEqual([
    file,
    [0, 1, 2, 3, 4, 5, 6].map((at) => at * step),
  ]);
});

test("a file that changes between two pieces of its download is refused", async () => {
  const server = await serve((_, response) =>
    response
      .writeHead(200, { etag: `"${server.requests.length}"`, "content-length": 9 })
      .write("{", () => response.destroy()),
  );
  await expect(loadTokenizer(`${server.url}/a.json`, { env: {} })).rejects.toThrow("the file changed");
});

test("a file that a server sends packed is unpacked", async () => {
  const server = await serve((_, response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(FILES["tokenizer.json"])),
  );
  expect((await loadTokenizer(`${server.url}/a.json`, { env: {} })).vocabSize).toBe(15);
});

test.each([{ "retry-after": "0" }, { ratelimit: '"api";r=0;t=0' }])(
  "HTTP 429 with %j is waited out",
  async (headers) => {
    const hub = await serve((request, response) =>
      hub.requests.length <= 4 ? response.writeHead(429, headers).end() : answerLikeHub(request, response),
    );
    expect((await loadTokenizer("org/model", { env: envFor(hub) })).notices).toEqual([]);
  },
);

test("a limit on the optional listing only warns", async () => {
  const hub = await serve((request, response) =>
    request.url.includes("/api/")
      ? response.writeHead(429, { "retry-after": "999" }).end()
      : answerLikeHub(request, response),
  );
  expect((await loadTokenizer("org/model", { env: envFor(hub) })).notices.map(({ message }) => message)).toEqual([
    expect.stringMatching(/named chat templates/),
  ]);
});

test("a gated model that is cached loads without a token", async () => {
  const hub = await serve((request, response) =>
    request.headers.authorization
      ? answerLikeHub(request, response)
      : response.writeHead(401, { "x-error-code": "GatedRepo" }).end(),
  );
  const env = envFor(hub);
  await loadTokenizer("org/model", { env, token: "secret" });
  expect((await loadTokenizer("org/model", { env })).notices).toMatchObject([{ code: "cached-copy" }]);
});

test("a cache with only tokenizer.json warns offline", async () => {
  const env = envFor(await serve(answerLikeHub));
  const folder = join(env.HF_HOME, "hub/models--org--model/snapshots", COMMIT);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "tokenizer.json"), FILES["tokenizer.json"]);
  const { notices } = await loadTokenizer("org/model", { env, revision: COMMIT, offline: true });
  expect(notices.map(({ message }) => message)).toEqual([expect.stringMatching(/chat template .* may be missing/)]);
});

test("a GGUF file's header is cached, but not where Python would take it for the model", async () => {
  const env = envFor(await serve(answerLikeHub));
  await loadTokenizer("org/model/model.gguf", { env });
  const { vocabSize, sourceFiles } = await loadTokenizer("org/model/model.gguf", { env, offline: true });
  expect([vocabSize, sourceFiles["model.gguf"]]).toEqual([9, expect.not.stringContaining("snapshots")]);
});
