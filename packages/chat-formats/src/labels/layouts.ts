// The short way from a row to its samples. Once a shape has come a few times, a stand-in of that shape goes the long way,
// under inspection. If the template only prints its data, or looks for texts in it, the stand-in's samples are the layout
// of every row of that shape that lacks those texts. Any other row goes the long way, which is the definition.
import { isProblem } from "@x/contracts";
import type { AddedToken, Tokenizer } from "@x/tokenizer-adapter";
import { inspect } from "../jinja/values/inspection.js";
import type { Chat } from "../templates/renderer.js";
import type { ChatEncoderOptions } from "./chat-options.js";
import { LayoutFiller } from "./fill-layout.js";
import { findLayout, type Layout } from "./layout.js";
import { once, type ProbedTemplate } from "./probed-template.js";
import { FEW_TURNS, type RenderedChat } from "./serve-turns.js";
import { shapeOf, spaceAround, standInFor } from "./shapes.js";
import { anchorsOf } from "./text-tokenizer.js";
import type { TokenizeChat, TokenizedChat } from "./tokenize-chat.js";
import { anyOf, startsOf, typableTexts } from "./typed-tokens.js";

/** Finding a layout costs about as much as this many rows. */
const SIGHTINGS = 3;
const MOST_SHAPES = 1024;
const FEW_SIGNS = 4;

/** The two steps of the long way. */
interface LongWay {
  render(template: ProbedTemplate, chat: Chat, wanted: readonly number[]): { readonly chats: readonly RenderedChat[] };
  readonly tokenize: TokenizeChat;
}

interface Learnt {
  readonly layout: Layout;
  /** What the data must not hold, beside added tokens, and the first two characters of all of those. */
  readonly needles: readonly string[];
  readonly starts: RegExp;
  /** The first characters of those, if they are few. To look for one character is ten times as fast as a pattern. */
  readonly signs: readonly string[] | undefined;
  /** What the data must not start with. */
  readonly initials: ReadonlySet<string>;
}

export class Layouts {
  /** For each shape: how often it has come, its layout, or null if it has none. */
  private readonly shapes = new WeakMap<ProbedTemplate, Map<string, number | Learnt | null>>();
  private readonly filler: LayoutFiller;
  /** For each anchor that a stand-in has had: whether a longer token holds its text. */
  private readonly held = new Map<number, boolean>();
  private readonly added = once(() => {
    const texts = typableTexts(this.tokenizer);
    return { anchors: anchorsOf(this.tokenizer), starts: startsOf(texts), any: anyOf(texts) };
  });

  constructor(
    private readonly tokenizer: Tokenizer,
    private readonly options: ChatEncoderOptions,
    private readonly longWay: LongWay,
  ) {
    this.filler = new LayoutFiller(tokenizer, options);
  }

  /** The samples that train the `wanted` messages; nothing if the row must go the long way. */
  tokenize(template: ProbedTemplate, chat: Chat, wanted: readonly number[]): TokenizedChat[] | undefined {
    const { messageIndices, maxLength } = this.options;
    // Of many turns, the long way builds only those that may fit, which no stand-in can tell.
    if (messageIndices || (maxLength !== undefined && wanted.length > FEW_TURNS)) return undefined;
    const shaped = shapeOf(chat, wanted);
    if (!shaped) return undefined;
    let shapes = this.shapes.get(template);
    if (!shapes || shapes.size > MOST_SHAPES) {
      shapes = new Map();
      this.shapes.set(template, shapes);
    }
    let known = shapes.get(shaped.key);
    if (known === undefined || typeof known === "number") {
      const sightings = (known ?? 0) + 1;
      known = sightings < SIGHTINGS ? sightings : (this.learn(template, standInFor(chat), wanted) ?? null);
      shapes.set(shaped.key, known);
    }
    return known && typeof known === "object" ? this.fill(known, shaped.data, chat) : undefined;
  }

  private fill(learnt: Learnt, data: readonly string[], chat: Chat): TokenizedChat[] | undefined {
    const { layout, needles, starts, signs, initials } = learnt;
    for (const text of data) {
      if (initials.size > 0 && initials.has(text[spaceAround(text).lead])) return undefined;
      if ((signs && !holdsAny(text, signs)) || !starts.test(text)) continue;
      if (this.added().any.test(text) || holdsAny(text, needles)) return undefined;
    }
    try {
      return this.filler.fill(layout, data, chat.messages);
    } catch (error) {
      // The tokenizer names a place in the text that it was given, so the refusal must be the long way's.
      if (isProblem(error)) return undefined;
      throw error;
    }
  }

  private learn(template: ProbedTemplate, standIn: Chat, wanted: readonly number[]): Learnt | undefined {
    const { tokenizer, longWay } = this;
    const { data = [] } = shapeOf(standIn, wanted) ?? {};
    try {
      const inspected = inspect(() => longWay.render(template, standIn, wanted).chats);
      const { result, hasRead, initials } = inspected;
      if (hasRead) return undefined;
      const pieces = result.map((rendered) => longWay.tokenize(template, rendered));
      if (pieces.some(({ chats, skipped }) => chats.length !== 1 || skipped > 0)) return undefined;
      const samples = result.map((rendered, at) => ({ rendered, tokenized: pieces[at].chats[0] }));
      const layout = findLayout(tokenizer, this.firmAnchors(pieces.map(({ chats }) => chats[0].ids)), data, samples);
      if (!layout) return undefined;

      // The long way has a few texts of its own to look for.
      const { opener, closer } = template.reasoning();
      const own = ["<think>", "</think>", opener.trim(), closer.trim(), template.header().trim()];
      const needles = [...new Set([...inspected.needles, ...own])].filter((needle) => needle !== "");
      const starts = [...this.added().starts, ...startsOf(needles)];
      const signs = [...new Set(starts.map((start) => start[0]))];
      const learnt = {
        layout,
        needles,
        initials,
        starts: anyOf(starts),
        signs: signs.length <= FEW_SIGNS ? signs : undefined,
      };
      const filled = this.fill(learnt, data, standIn);
      return filled?.every(({ ids }, at) => ids.join() === samples[at].tokenized.ids.join()) ? learnt : undefined;
    } catch (error) {
      if (isProblem(error)) return undefined;
      throw error;
    }
  }

  /** The anchors among some ids, less those that a longer token holds. With a row's data, that token may take their place. */
  private firmAnchors(samples: readonly Int32Array[]): Map<number, string> {
    const { held, tokenizer } = this;
    const { anchors } = this.added();
    const firm = new Map<number, string>();
    for (const id of samples.flatMap((ids) => [...ids])) {
      const anchor = anchors.get(id);
      if (anchor === undefined) continue;
      const holds = ({ text }: AddedToken): boolean => text.length > anchor.length && text.includes(anchor);
      if (!held.has(id)) held.set(id, tokenizer.addedTokens.some(holds));
      if (!held.get(id)) firm.set(id, anchor);
    }
    return firm;
  }
}

function holdsAny(text: string, needles: readonly string[]): boolean {
  for (const needle of needles) if (text.includes(needle)) return true;
  return false;
}
