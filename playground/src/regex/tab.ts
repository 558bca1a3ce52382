// A search runs in a worker and cannot be interrupted, so a change of the examples ends a worker that is still busy.
// Whatever result arrives then belongs to the examples shown. The buttons that answer a question are never made anew,
// and nothing above them changes, so they keep their place and the focus.
import { spell } from "@x/contracts";
import type { Dialect, Example, Label } from "@x/regex-synth";
import { copyableCommand, copyablePattern, create, element, remember, setStale, spacedCode, working } from "../dom.js";
import { shellLine } from "../wording.js";
import type { Found, ShownPattern } from "./worker.js";

const TYPING_PAUSE_MS = 150;

export function startRegexTab(): void {
  const fields = { "+": element<HTMLTextAreaElement>("matches"), "-": element<HTMLTextAreaElement>("rejects") };
  const buttons = { "+": element("answer-yes"), "-": element("answer-no") };
  const undo = element("answer-undo");
  const dialect = element<HTMLSelectElement>("dialect");
  const patterns = element("patterns");
  const status = element("regex-status");
  let examples: Example[] = [];
  let answers: Label[] = [];
  /** Nothing while a search is awaited. */
  let found: Found | undefined;
  let worker: Worker | undefined;
  let isBusy = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function readExamples(): void {
    examples = (["+", "-"] as const).flatMap((label) =>
      fields[label].value.split("\n").flatMap((text): Example[] => (text ? [[text, label]] : [])),
    );
    patterns.style.minHeight = "";
    update([], TYPING_PAUSE_MS);
  }

  function answer(all: Label[]): void {
    // A page that grew shorter would scroll, and move the buttons from under the finger.
    patterns.style.minHeight = `${patterns.offsetHeight}px`;
    update(all, 0);
  }

  function update(all: Label[], pause: number): void {
    clearTimeout(timer);
    if (isBusy) stopWorker();
    [answers, found] = [all, undefined];
    if (!examples.some(([, label]) => label === "+")) {
      showMessage("Give a text that must match.", "quiet");
      element("regex-command").replaceChildren();
      return;
    }
    showCommand();
    showQuestion();
    status.replaceChildren(working("Searching…"));
    setStale(patterns, true);
    patterns.inert = true;
    timer = setTimeout(search, pause);
  }

  function search(): void {
    const own = worker ?? new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    own.onmessage = ({ data }: MessageEvent<Found>): void => {
      if (own !== worker) return;
      [found, isBusy] = [data, false];
      showPatterns();
    };
    own.onerror = (): void => {
      stopWorker();
      showMessage("The search stopped. Reload the page.", "note error");
    };
    [worker, isBusy] = [own, true];
    own.postMessage({ examples, answers });
  }

  function stopWorker(): void {
    worker?.terminate();
    [worker, isBusy] = [undefined, false];
  }

  function showCommand(): void {
    const flags = examples.flatMap(([text, label]) => [label === "+" ? "--match" : "--reject", text]);
    if (dialect.value) flags.push("--dialect", dialect.value, "--anchored");
    if (answers.length > 0) flags.push("--interactive");
    const typed =
      answers.length > 0 ? `printf '${answers.map((label) => (label === "+" ? "y\\n" : "n\\n")).join("")}' | ` : "";
    element("regex-command").replaceChildren(
      copyableCommand(typed + shellLine(["tokenprep", "regex", "synth", ...flags])),
    );
  }

  function showPatterns(): void {
    const shown = found?.spelt[dialect.value as Dialect | ""];
    if (!shown) return;
    if ("problem" in shown) showMessage(spell(shown.problem), "note error");
    else showResult(create("ol", {}, ...shown.patterns.map(createPattern)));
  }

  function showMessage(text: string, className: string): void {
    showResult(create("p", { className }, text));
  }

  function showResult(result: HTMLElement): void {
    status.replaceChildren();
    patterns.replaceChildren(result);
    setStale(patterns, false);
    patterns.inert = false;
    showQuestion();
  }

  /** A button that is `disabled` would lose the focus, so these only say that they are. */
  function showQuestion(): void {
    const text = found?.question;
    for (const each of Object.values(buttons)) each.ariaDisabled = String(text === undefined);
    undo.ariaDisabled = String(answers.length === 0);
    const words = element("question-text");
    if (text === "") words.replaceChildren("Should the empty text match?");
    else if (text !== undefined) words.replaceChildren("Should ", spacedCode(text), " match?");
    else if (found && "patterns" in found.spelt[""]) words.replaceChildren("No more questions.");
    else words.replaceChildren("…");
  }

  for (const label of ["+", "-"] as const) {
    buttons[label].onclick = (): unknown => found?.question !== undefined && answer([...answers, label]);
    fields[label].addEventListener("input", readExamples);
  }
  undo.onclick = (): unknown => answers.length > 0 && answer(answers.slice(0, -1));
  dialect.addEventListener("input", () => {
    if (examples.some(([, label]) => label === "+")) showCommand();
    showPatterns();
  });
  const kept = remember("regex", () => ({ matches: fields["+"].value, rejects: fields["-"].value }));
  fields["+"].value = kept?.matches ?? "2024-05\n1999-12";
  fields["-"].value = kept?.rejects ?? "24-05";
  readExamples();
}

function createPattern({ pattern, score, reading }: ShownPattern): HTMLElement {
  const percent = score < 0.01 ? "<1%" : `${Math.round(100 * score)}%`;
  const share = create("span", { className: "quiet", title: "The chance that it is the one meant" }, percent);
  return create("li", {}, share, copyablePattern(pattern), create("p", { className: "quiet" }, reading));
}
