// The model in use, and the worker that holds it. The user's own model outlasts an example that needs another, and a
// choice that cannot be loaded.
import { type Phrase, toPhrase } from "@x/contracts";
import { create, element, working } from "../dom.js";
import { plural } from "../wording.js";
import { typedFor } from "./controls.js";
import { readSettings } from "./fields.js";
import type { ModelAnswer, Request, TaskAnswer } from "./messages.js";
import { type LoadedModel, type ModelOrigin, type ModelSource, nameOf } from "./model-source.js";
import { createNote } from "./notes.js";

interface Listener {
  /** The model has come, or is gone for the reason given. */
  onChange(reason?: string): void;
  onAnswer(answer: TaskAnswer): void;
}

export class ModelCard {
  /** None while one loads, or after it has failed. */
  loaded: LoadedModel | undefined;
  /** The user's choice, whatever an example is using. */
  own: ModelSource = { kind: "example", typed: {} };
  private source = this.own;
  /** The user's last model that did load. */
  private former: ModelSource | undefined;
  private worker: Worker | undefined;
  private readonly status = element("model-status");

  constructor(private readonly listener: Listener) {
    element("example-model").addEventListener("click", () => this.choose({ kind: "example" }));
    element("hub-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.chooseFromHub();
    });
    element("loading-controls").addEventListener("input", ({ target }) => {
      // A half-typed address must not be sent the token, so the hub's fields wait for the Load button.
      const { name } = target as HTMLInputElement;
      if (name !== "" && name !== "revision") this.reload();
    });
  }

  choose(origin: ModelOrigin): void {
    this.own = withOptions(origin);
    this.load(this.own);
  }

  chooseFromHub(): void {
    const [name = "", token, endpoint] = ["hub-name", "hub-token", "hub-endpoint"].map(
      (id) => element<HTMLInputElement>(id).value.trim() || undefined,
    );
    this.choose({ kind: "hub", name, token, endpoint });
  }

  /** Uses an example's model, or with none the user's own again. */
  lend(origin?: ModelOrigin): void {
    const source = origin ? withOptions(origin) : this.own;
    if (source !== this.source) this.load(source);
  }

  send(request: Request): void {
    this.worker?.postMessage(request);
  }

  private reload(): void {
    const { revision } = this.source.typed;
    const { revision: _, ...typed } = typedFor("loading", readSettings());
    const source = { ...this.source, typed: revision ? { revision, ...typed } : typed };
    if (this.source === this.own) [this.own, this.former] = [source, undefined];
    this.load(source);
  }

  /** A new worker for each model stops a download that is under way, and frees the old model's memory. */
  private load(source: ModelSource, failure: readonly HTMLElement[] = []): void {
    [this.source, this.loaded] = [source, undefined];
    this.worker?.terminate();
    const worker = new Worker(new URL("./worker/main.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<ModelAnswer | TaskAnswer>): void => {
      if (worker !== this.worker) return;
      if ("task" in data) this.listener.onAnswer(data);
      else if (data.type === "loading") this.status.replaceChildren(working(data.text, data.share));
      else if (data.type === "loaded") this.succeed(data, failure);
      else this.fail(data.phrase);
    };
    worker.onerror = (): void => this.fail(toPhrase("The page's worker stopped. Reload the page."));
    this.worker = worker;
    this.status.replaceChildren(working(`Loading ${nameOf(source)}…`));
    this.listener.onChange("Waiting for the model.");
    this.send({ type: "load", source });
  }

  private succeed(answer: Extract<ModelAnswer, { type: "loaded" }>, failure: readonly HTMLElement[]): void {
    const { source, own } = this;
    const { name, argument, vocabSize, notes } = answer;
    this.loaded = { source, name, argument };
    if (source === own) this.former = source.kind === "example" ? undefined : source;
    const isLent = source !== own && own.kind !== "example";
    this.status.replaceChildren(
      ...failure,
      create("p", {}, "In use: ", create("strong", {}, name), `, ${plural(vocabSize, "token")}`),
      isLent ? create("p", { className: "quiet" }, "Your own model returns when you close the example.") : "",
      ...notes.map((note) => createNote(note)),
    );
    this.listener.onChange();
  }

  private fail(phrase: Phrase): void {
    const { source, former } = this;
    const note = createNote({ phrase, isError: true });
    if (former && former !== source) {
      this.own = former;
      this.load(former, [create("p", {}, `${nameOf(source)} could not be loaded, so your model stays.`), note]);
      return;
    }
    this.loaded = undefined;
    this.status.replaceChildren(create("p", {}, `No model is in use: ${nameOf(source)} could not be loaded.`), note);
    this.listener.onChange("Choose a model first.");
  }
}

/** Only the hub has revisions. */
function withOptions(origin: ModelOrigin): ModelSource {
  const typed = typedFor("loading", readSettings());
  const { revision: _, ...ofFiles } = typed;
  return { ...origin, typed: origin.kind === "hub" ? typed : ofFiles };
}
