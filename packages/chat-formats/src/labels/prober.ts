// The questions that `turn-style.ts` and `stop-tokens.ts` ask of a template.
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { Message } from "../conversation.js";
import { marksByMessage, type Origin } from "../templates/origin.js";
import { ANSWER, QUESTION, THOUGHT } from "../templates/probes.js";
import type { Renderer } from "../templates/renderer.js";

const CONTROLS = new WeakMap<Tokenizer, ReadonlyMap<number, string>>();

/** Asks a template what it prints around the data of probes. A control token is any added token that is not blank. */
export class Prober {
  private readonly controls: ReadonlyMap<number, string>;

  constructor(
    readonly renderer: Renderer,
    readonly tokenizer: Tokenizer,
  ) {
    this.controls =
      CONTROLS.get(tokenizer) ??
      new Map(tokenizer.addedTokens.filter(({ text }) => /[^\s▁]/.test(text)).map(({ id, text }) => [id, text]));
    CONTROLS.set(tokenizer, this.controls);
  }

  /** The template's own text after message `at` (-1 for the start), up to the next one's data; empty if it refuses. */
  after(messages: readonly Message[], at: number, addGenerationPrompt = false): string {
    const { renderer } = this;
    // A template may fail on an answer that has no reasoning, which would hide how its turns end.
    const rendered =
      renderer.probe(messages, addGenerationPrompt) ?? renderer.probe(messages.map(withThought), addGenerationPrompt);
    if (!rendered) return "";
    const marks = marksByMessage(rendered, messages.length);
    const start = at < 0 ? 0 : marks[at].at(-1)?.end;
    const end = at + 1 < messages.length ? marks[at + 1][0]?.start : rendered.text.length;
    return start === undefined || end === undefined ? "" : rendered.text.slice(start, end);
  }

  /** The text between one field of the assistant's turn and the next. */
  within(turn: Message, field: Origin["field"]): string | undefined {
    const rendered = this.renderer.probe([QUESTION, turn]);
    const marks = rendered ? marksByMessage(rendered, 2)[1] : [];
    const at = marks.findLastIndex(({ source }) => source.field === field);
    return at >= 0 && marks[at + 1] ? rendered?.text.slice(marks[at].end, marks[at + 1].start) : undefined;
  }

  /** The control tokens in a text, in order. */
  controlsIn(text: string): string[] {
    return Array.from(this.tokenizer.encode(text, { addSpecialTokens: false }).ids).flatMap(
      (id) => this.controls.get(id) ?? [],
    );
  }

  leadingControl(text: string): string | undefined {
    const [first] = this.controlsIn(text);
    return first !== undefined && text.trimStart().startsWith(first) ? first : undefined;
  }

  throughLastControl(text: string): string {
    const last = this.controlsIn(text).at(-1);
    return last === undefined ? text : text.slice(0, text.lastIndexOf(last) + last.length);
  }

  /** The control token that the first turn starts with. */
  turnOpener(): string | undefined {
    return this.controlsIn(this.after([QUESTION, ANSWER], -1)).find(
      (control) => control !== this.tokenizer.specialTokens.bos?.text,
    );
  }

  /** Whether the model says that generation stops at this control token. */
  isDeclaredStop(control: string): boolean {
    const { specialTokens, config } = this.tokenizer;
    return (
      control === specialTokens.eos?.text || (config.stopTokenIds ?? []).some((id) => this.controls.get(id) === control)
    );
  }
}

function withThought(message: Message): Message {
  return message.role === "assistant" ? { reasoning: THOUGHT, ...message } : message;
}
