// The built package, each time in a process of its own.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { EXAMPLE_TOKENIZER } from "@x/testing";
import { expect, test } from "vitest";

const ENTRY = new URL("../../../dist/node.js", import.meta.url);

function run(flags, body, setUp = "") {
  const script = `${setUp}
const { loadTokenizer } = await import(${JSON.stringify(ENTRY)});
const load = () => loadTokenizer(${JSON.stringify(EXAMPLE_TOKENIZER)});
console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const options = { encoding: "utf8", stdio: "pipe", cwd: fileURLToPath(new URL(".", ENTRY)) };
  return JSON.parse(execFileSync(process.execPath, [...flags, "--input-type=module", "-e", script], options));
}

test("a host that has no WebAssembly, or refuses to compile it or to give it memory, gets the same tokens", () => {
  const body = `const tokenizer = await load();
return [tokenizer.usesWebAssembly(), [...tokenizer.encode("It's 42 😀", { offsets: true }).offsets]];`;
  const [usesKernel, offsets] = run([], body);
  const refusing = (name) => `WebAssembly.${name} = function () { throw new RangeError("refused"); };`;
  expect(usesKernel).toBe(true);
  expect([run(["--jitless"], body), run([], body, refusing("Module")), run([], body, refusing("Instance"))]).toEqual(
    Array(3).fill([false, offsets]),
  );
});

const HELD = `async function held() {
  for (let round = 0; round < 3; round++) await new Promise((resolve) => setTimeout(() => resolve(gc()), 20));
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 1e6;
}`;

test.each([200_000, 500_000])("a text of %i phrases leaves no memory held", (phrases) => {
  const body = `const tokenizer = await load();
tokenizer.encode("warm");
const before = await held();
(() => tokenizer.encode("Some words, é. ".repeat(${phrases}), { offsets: true, wordIds: true }).ids.length)();
return [(await held()) - before, tokenizer.vocabSize];`;
  expect(run(["--expose-gc"], body, HELD)[0]).toBeLessThan(3);
});

test("a dropped tokenizer frees its kernel", () => {
  const setUp = `${HELD}
const memories = [];
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...args) { super(...args); memories.push(new WeakRef(this.exports.memory)); }
};
const living = async () => (await held(), memories.filter((memory) => memory.deref()).length);`;
  const body = `const kept = [await load(), await load()];
kept.forEach((tokenizer) => tokenizer.encode("Hello"));
const whileKept = await living();
kept.length = 0;
return [whileKept, await living()];`;
  expect(run(["--expose-gc"], body, setUp)).toEqual([2, 0]);
});
