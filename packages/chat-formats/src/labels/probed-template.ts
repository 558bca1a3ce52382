// All that is learnt of a template for one tokenizer and one set of variables, and the switches that change it.
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { LoadedTemplate, RowNeeds } from "../templates/load-templates.js";
import { ANSWER, QUESTION, THINKING } from "../templates/probes.js";
import type { Renderer } from "../templates/renderer.js";
import { Prober } from "./prober.js";
import { bareHeader, type Frame, learnReasoning, type Thought, thoughtAfter } from "./spelling.js";
import { probeTurnStyle, type TurnStyle } from "./turn-style.js";

/** A variable of a template, and a value for it. */
export interface Switch {
  readonly name: string;
  readonly value: boolean;
}

/** The names under which servers pass on whether a model is to think. They count if the prompt changes at all. */
const USUAL_SWITCHES = ["enable_thinking", "thinking"];
const ABOUT_THINKING = /think|reason|thought/i;
const OPENNESS: Readonly<Record<Thought, number>> = { closed: 0, free: 1, open: 2 };

type Load = (needs: RowNeeds) => LoadedTemplate;

/** Gives the template for a row. Each is probed once, and only for what is asked of it. */
export function probeTemplates(tokenizer: Tokenizer, load: Load): (needs: RowNeeds) => ProbedTemplate {
  const probed = new WeakMap<LoadedTemplate, ProbedTemplate>();
  return function templateFor(needs: RowNeeds): ProbedTemplate {
    const loaded = load(needs);
    let template = probed.get(loaded);
    if (!template) {
      const switched = ({ name, value }: Switch): ProbedTemplate =>
        templateFor({ ...needs, variables: { ...needs.variables, [name]: value } });
      template = new ProbedTemplate(loaded, tokenizer, switched);
      probed.set(loaded, template);
    }
    return template;
  };
}

export function once<Result>(find: () => Result): () => Result {
  let found: { readonly result: Result } | undefined;
  return () => {
    found ??= { result: find() };
    return found.result;
  };
}

export class ProbedTemplate {
  constructor(
    readonly loaded: LoadedTemplate,
    readonly tokenizer: Tokenizer,
    /** The same template with one variable more. */
    readonly switched: (to: Switch) => ProbedTemplate,
  ) {}

  get renderer(): Renderer {
    return this.loaded.renderer();
  }

  get style(): TurnStyle {
    return this.findStyle();
  }

  private readonly findStyle = once(() => probeTurnStyle(this.renderer, this.tokenizer));

  /** The prompt for a first question, and its text after that question. */
  readonly firstPrompt: () => { text: string; tail: string } = once(() => ({
    text: this.renderer.probe([QUESTION], true)?.text ?? "",
    tail: new Prober(this.renderer, this.tokenizer).after([QUESTION], 0, true),
  }));

  readonly reasoning: () => Frame = once(() => {
    const thinking = this.usualSwitches().map((name) => this.switched({ name, value: true }).renderer);
    return learnReasoning([this.renderer, ...thinking], this.style.header);
  });

  readonly header: () => string = once(() => bareHeader(this.style.header, this.reasoning()));

  /** Whether the template ignores `add_generation_prompt`, so that a model would have to write its own header. */
  readonly lacksHeader: () => boolean = once(() => {
    const { header, lacksPrompt } = this.style;
    if (!lacksPrompt) return false;
    const { text, tail } = this.firstPrompt();
    const { opener } = this.reasoning();
    const isThought = opener.trim() !== "" && header.startsWith(opener.trim());
    return !isThought && text === this.renderer.probe([QUESTION])?.text && !tail.includes(header.trim());
  });

  readonly stopIds: () => readonly number[] = once(() => {
    const { tokenizer } = this;
    const { afterAnswer, afterCall, stopTokens } = this.style;
    const atEnd = [afterAnswer.atEnd, afterCall.atEnd];
    // Some tokens end a turn only in a history, or end the reasoning inside a reply.
    const goesOn = (stop: string): boolean =>
      !atEnd.includes(stop) &&
      (stop === afterAnswer.inMiddle || stop === afterCall.inMiddle || this.reasoning().closer.includes(stop));
    const own = stopTokens.filter((stop) => !goesOn(stop)).map((stop) => tokenizer.tokenToId(stop));
    return Object.freeze([...new Set([...own, ...this.declaredStopIds()].filter((id) => id !== undefined))]);
  });

  /** The stop tokens that no reply goes on from. One that also closes the reasoning is such only if the model declares it. */
  readonly finalTokens: () => readonly string[] = once(() => {
    const [stopIds, declared] = [this.stopIds(), this.declaredStopIds()];
    return this.tokenizer.addedTokens
      .filter(
        ({ id, text }) => declared.includes(id) || (stopIds.includes(id) && !this.reasoning().closer.includes(text)),
      )
      .map(({ text }) => text);
  });

  private declaredStopIds(): readonly (number | undefined)[] {
    const { config, specialTokens } = this.tokenizer;
    return config.stopTokenIds ?? [specialTokens.eos?.id];
  }

  /** Where a prompt that ends in this text leaves the model. */
  thoughtAfter(tail: string): Thought {
    return thoughtAfter(tail, this.header(), this.reasoning());
  }

  /** Whether any prompt could leave the model inside a thought. None can if the template has no word of one. */
  readonly mayOpenThought: () => boolean = once(() => {
    const { opener } = this.reasoning();
    const { source } = this.loaded;
    const isKnown = ABOUT_THINKING.test(source) || source.includes(opener.trim());
    return isKnown || this.thoughtAfter(this.firstPrompt().tail) !== "free";
  });

  /** The variables that switch thinking, each with the value that turns it on. */
  readonly thinkingSwitches: () => readonly Switch[] = once(() => {
    const usual = this.usualSwitches().map((name) => ({ name, value: true }));
    const others = this.candidates().flatMap((name): Switch[] => {
      const [on, off] = this.promptsUnder(name);
      const change = OPENNESS[this.thoughtAfter(on.tail)] - OPENNESS[this.thoughtAfter(off.tail)];
      // A variable that is printed, such as an effort, is no switch, although a value for it may open a thought.
      const changesOnlyTail = on.text.slice(0, -on.tail.length) === off.text.slice(0, -off.tail.length);
      return change !== 0 && changesOnlyTail ? [{ name, value: change > 0 }] : [];
    });
    return [...usual, ...others];
  });

  /** The variable that makes the template keep the reasoning of earlier turns, if it does not do so anyway. */
  readonly historySwitch: () => Switch | undefined = once(() => {
    const keeps = ({ renderer }: ProbedTemplate): boolean =>
      renderer.probe([QUESTION, THINKING, QUESTION], true)?.marks.some(({ source }) => source.field === "reasoning") ??
      false;
    if (keeps(this) || !this.renderer.probe([QUESTION, ANSWER])) return undefined;
    const settings = this.candidates().flatMap((name) => [true, false].map((value) => ({ name, value })));
    return settings.find((setting) => keeps(this.switched(setting)));
  });

  private usualSwitches(): string[] {
    return USUAL_SWITCHES.filter((name) => {
      if (!this.loaded.names.has(name)) return false;
      const [on, off] = this.promptsUnder(name);
      return on.text !== off.text && on.text !== "" && off.text !== "";
    });
  }

  private candidates(): string[] {
    return [...this.loaded.inputs].filter((name) => ABOUT_THINKING.test(name) && !USUAL_SWITCHES.includes(name));
  }

  private promptsUnder(name: string): { text: string; tail: string }[] {
    return [true, false].map((value) => this.switched({ name, value }).firstPrompt());
  }
}
