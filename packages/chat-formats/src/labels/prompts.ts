// The prompts of one conversation. They come from the same render as `encodePrompt`'s.
import type { TracedText } from "../templates/origin.js";
import type { Chat, RenderMessages } from "../templates/renderer.js";
import { type SpanFinder, textAfter } from "./find-spans.js";
import type { ProbedTemplate } from "./probed-template.js";
import type { PromptInRender } from "./write-reply.js";

export class Prompts {
  readonly render: RenderMessages;
  private last: { readonly count: number; readonly prompt: TracedText } | undefined = undefined;

  constructor(template: ProbedTemplate, chat: Chat) {
    this.render = template.renderer.prepare(chat);
  }

  /** The prompt after so many messages. */
  before(count: number): TracedText {
    if (this.last?.count !== count) this.last = { count, prompt: this.render(count, true) };
    return this.last.prompt;
  }

  /** The prompt of the turn at an index of the finder's. */
  seenFrom(finder: SpanFinder, index: number): PromptInRender {
    const prompt = this.before(finder.turns[index].promptLength);
    const { length } = prompt.text;
    const tail = textAfter(prompt, finder.nearestWithData(index, -1));
    return { tail, end: finder.text.slice(0, length) === prompt.text ? length : undefined };
  }
}
