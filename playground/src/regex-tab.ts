import type { Candidate, Example, Label } from "@x/regex-synth";
import { element } from "./element.js";
import type { Reply } from "./regex-worker.js";

function toItem({ pattern, score }: Candidate): HTMLElement {
  const item = document.createElement("li");
  const meter = Object.assign(document.createElement("meter"), { value: score, title: `${Math.round(100 * score)}%` });
  item.append(meter, Object.assign(document.createElement("code"), { textContent: pattern }));
  return item;
}

export function startRegexTab(): void {
  const worker = new Worker(new URL("./regex-worker.ts", import.meta.url), { type: "module" });
  const matches = element<HTMLTextAreaElement>("matches");
  const rejects = element<HTMLTextAreaElement>("rejects");
  const linesOf = ({ value }: HTMLTextAreaElement, label: Label): Example[] =>
    value
      .split("\n")
      .filter(Boolean)
      .map((text) => [text, label]);
  // While the worker is busy, only the latest input waits for it.
  let state: "idle" | "busy" | "stale" = "idle";

  function update(): void {
    if (state === "idle") worker.postMessage([...linesOf(matches, "+"), ...linesOf(rejects, "-")]);
    state = state === "idle" ? "busy" : "stale";
  }

  worker.addEventListener("message", ({ data }: MessageEvent<Reply>) => {
    element("patterns").replaceChildren(...data.candidates.map(toItem));
    element("regex-notes").textContent = data.note;
    const isStale = state === "stale";
    state = "idle";
    if (isStale) update();
  });
  matches.value = "2024-05\n1999-12";
  rejects.value = "24-05";
  for (const input of [matches, rejects]) input.addEventListener("input", update);
  update();
}
