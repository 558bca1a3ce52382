// A search runs in a worker and cannot be interrupted, so a change of the examples ends a worker that is still busy.
// Whatever answer arrives then belongs to the examples shown.
import { spell, toPhrase } from "@x/contracts";
import type { Dialect, Example, Label } from "@x/regex-synth";
import { button, copyableCommand, copyablePattern, create, element, remember, setStale, working } from "../dom.js";
import { shellLine } from "../wording.js";
import type { Found, Search, ShownPattern } from "./worker.js";

const TYPING_PAUSE_MS = 150;

export function startRegexTab(): void {
  const fields = { "+": element<HTMLTextAreaElement>("matches"), "-": element<HTMLTextAreaElement>("rejects") };
  const dialect = element<HTMLSelectElement>("dialect");
  const patterns = element("patterns");
  const status = element("regex-status");
  let worker: Worker | undefined;
  let isBusy = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function update(): void {
    clearTimeout(timer);
    if (isBusy) stopWorker();
    const examples = (["+", "-"] as const).flatMap((label) =>
      fields[label].value.split("\n").flatMap((text): Example[] => (text ? [[text, label]] : [])),
    );
    if (!examples.some(([, label]) => label === "+")) {
      element("regex-command").replaceChildren();
      showResult(create("p", { className: "quiet" }, "Give a text that must match."));
      return;
    }
    const flags = examples.flatMap(([text, label]) => [label === "+" ? "--match" : "--reject", text]);
    const spelling = dialect.value ? { dialect: dialect.value as Dialect, anchored: true } : undefined;
    if (spelling) flags.push("--dialect", spelling.dialect, "--anchored");
    element("regex-command").replaceChildren(copyableCommand(shellLine(["tokenprep", "regex", "synth", ...flags])));
    status.replaceChildren(working("Searching…"));
    setStale(patterns, true);
    timer = setTimeout(() => search({ examples, spelling }), TYPING_PAUSE_MS);
  }

  function search(request: Search): void {
    const own = worker ?? new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    own.onmessage = ({ data }: MessageEvent<Found>): unknown => own === worker && receive(data);
    own.onerror = (): void => {
      stopWorker();
      receive({ problem: toPhrase("The search stopped. Reload the page.") });
    };
    [worker, isBusy] = [own, true];
    own.postMessage(request);
  }

  function stopWorker(): void {
    worker?.terminate();
    [worker, isBusy] = [undefined, false];
  }

  function receive(found: Found): void {
    isBusy = false;
    if ("problem" in found) showResult(create("p", { className: "note error" }, spell(found.problem)));
    else showResult(create("ol", {}, ...found.patterns.map(createPattern)), ...createQuestion(found.question));
  }

  function showResult(...result: HTMLElement[]): void {
    status.replaceChildren();
    patterns.replaceChildren(...result);
    setStale(patterns, false);
  }

  /** Only a text that fills one line can be added to a field. */
  function createQuestion(text?: string): HTMLElement[] {
    if (!text || /[\r\n]/.test(text)) return [];
    const answer = (word: string, label: Label): HTMLElement =>
      button(word, () => {
        fields[label].value = fields[label].value.replace(/(?<=[^\n])$/, "\n") + text;
        update();
      });
    const words = create("span", {}, "Should ", create("code", {}, text), " match?");
    return [create("div", { id: "question", className: "line" }, words, answer("Yes", "+"), answer("No", "-"))];
  }

  const kept = remember("regex", () => ({ matches: fields["+"].value, rejects: fields["-"].value }));
  fields["+"].value = kept?.matches ?? "2024-05\n1999-12";
  fields["-"].value = kept?.rejects ?? "24-05";
  element("regex-tab").addEventListener("input", update);
  update();
}

function createPattern({ pattern, score, reading }: ShownPattern): HTMLElement {
  const percent = score < 0.01 ? "<1%" : `${Math.round(100 * score)}%`;
  const share = create("span", { className: "quiet", title: "The chance that it is the one meant" }, percent);
  return create("li", {}, share, copyablePattern(pattern), create("p", { className: "quiet" }, reading));
}
