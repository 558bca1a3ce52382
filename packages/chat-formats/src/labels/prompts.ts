// The prompts of one conversation. They come from the same render as `encodePrompt`'s.
//
// Rendering the prompt of each of n turns takes n² time, only to find that most are the start of the whole render. So what
// a prompt's render has shown is kept for the turn's situation, and stands for every turn in the same one. Where the
// template has done anything that a situation does not settle, each prompt is rendered.
import { isInspected, noteReading } from "../jinja/values/inspection.js";
import type { TracedText } from "../templates/origin.js";
import type { Chat, RenderMessages } from "../templates/renderer.js";
import { type SpanFinder, textAfter } from "./find-spans.js";
import type { ProbedTemplate } from "./probed-template.js";
import { type RowSituations, Situations } from "./situations.js";
import { startAlike } from "./start-alike.js";
import type { PromptInRender } from "./write-reply.js";

/** How a prompt stands to a render that has its turn. */
interface Likeness extends Omit<PromptInRender, "end"> {
  /** Whether the two agree up to the end of the prompt's last message. */
  readonly sharesHistory: boolean;
}

const SITUATIONS = new WeakMap<ProbedTemplate, Situations<Likeness>>();

export class Prompts {
  readonly render: RenderMessages;
  private readonly situations: Situations<Likeness>;
  private readonly doubts: number;
  private row: RowSituations | undefined = undefined;
  private last: { readonly count: number; readonly prompt: TracedText } | undefined = undefined;

  constructor(
    private readonly template: ProbedTemplate,
    private readonly chat: Chat,
  ) {
    this.render = template.renderer.prepare(chat);
    let situations = SITUATIONS.get(template);
    if (!situations) {
      situations = new Situations(template.loaded.watch);
      SITUATIONS.set(template, situations);
    }
    this.situations = situations;
    this.doubts = template.loaded.watch.doubts;
  }

  /** The prompt after so many messages. */
  before(count: number): TracedText {
    if (this.last?.count !== count) this.last = { count, prompt: this.render(count, true) };
    return this.last.prompt;
  }

  /** The prompt of the turn at an index of the finder's. */
  seenFrom(finder: SpanFinder, index: number): PromptInRender {
    const { promptLength } = finder.turns[index];
    const before = finder.nearestWithData(index, -1);
    const from = before?.marks.at(-1)?.end ?? 0;
    const endOf = ({ sharesHistory, tail }: Likeness): number | undefined =>
      sharesHistory && finder.text.slice(from, from + tail.length) === tail ? from + tail.length : undefined;
    const known = this.situations.recall(this.situationOf(finder, promptLength));
    if (known) return { tail: known.tail, thought: known.thought, end: endOf(known) };

    const prompt = this.before(promptLength);
    const { length } = prompt.text;
    const tail = textAfter(prompt, before);
    const end = startAlike(finder, prompt, length) ? length : undefined;
    const thought = this.template.thoughtAfter(tail);
    const sharesHistory = finder.text.slice(0, from) === prompt.text.slice(0, length - tail.length);
    const likeness = { sharesHistory, tail, thought };
    const isOwnText = (prompt.marks.at(-1)?.end ?? 0) <= length - tail.length;
    // A tail is searched, and matched loosely with other renders.
    if (!isOwnText) noteReading();
    // A slice would keep its whole prompt alive.
    if (isOwnText && endOf(likeness) === end)
      this.situations.remember(this.situationOf(finder, promptLength), { ...likeness, tail: [...tail].join("") });
    return { tail, thought, end };
  }

  private situationOf({ messages, isWritten }: SpanFinder, at: number): string | undefined {
    const { watch, hasNumbers } = this.template.loaded;
    if (hasNumbers || watch.doubts !== this.doubts || isInspected()) return undefined;
    this.row = this.situations.survey(this.chat, this.row);
    return this.row.situationOf(at, messages.length, isWritten);
  }
}
