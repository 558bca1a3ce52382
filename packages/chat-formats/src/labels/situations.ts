// A turn's situation is all that a template can know of a conversation if it counts no further than two, and asks of a
// text only whether it is empty, has white space at its ends, or holds one of the texts that it has been seen to look for.
// `Watch` tells when a render has gone beyond that. A conversation of any length has few situations.
import { jsonField } from "@x/contracts";
import type { Message, MessageImage } from "../conversation.js";
import { SMALL_NUMBER, type Watch } from "../jinja/evaluator/watch.js";
import { isSpace } from "../jinja/values/text.js";
import type { Chat } from "../templates/renderer.js";

/** Counts and distances from this on are all alike. */
export const MANY = SMALL_NUMBER + 1;
/** A set of kinds is the bits of one number. */
const MOST_KINDS = 30;
const MOST_SITUATIONS = 16_384;
const ROLES: readonly Message["role"][] = ["system", "user", "assistant", "tool"];

type Needles = Pick<Watch, "needles" | "nameNeedles">;

/** Something that is known for each situation. */
export class Situations<Known> {
  private readonly known = new Map<string, Known>();
  private kinds = new Map<number | string, number>();
  private needleCount = 0;

  constructor(private readonly watch: Needles) {}

  recall(situation: string | undefined): Known | undefined {
    return situation === undefined ? undefined : this.known.get(situation);
  }

  remember(situation: string | undefined, known: Known): void {
    if (this.known.size === MOST_SITUATIONS) this.known.clear();
    if (situation !== undefined) this.known.set(situation, known);
  }

  /** The situations of a row. An `earlier` survey of it holds until the template looks for a new text. */
  survey({ messages, tools }: Chat, earlier: RowSituations | undefined): RowSituations {
    const needleCount = this.watch.needles.length + this.watch.nameNeedles.length;
    const isStale = needleCount !== this.needleCount;
    if (earlier && !isStale) return earlier;
    if (isStale || this.kinds.size > MOST_KINDS) {
      this.needleCount = needleCount;
      this.kinds = new Map();
      this.known.clear();
    }
    const kinds = messages.map((message) => this.kindOf(message));
    const named = tools?.map((tool) => ({ name: String(jsonField(tool, "name")) }));
    const toolKind = `${Math.min(tools?.length ?? 0, MANY)}${needlesInNames(named, this.watch)}`;
    return new RowSituations(this.kinds.size > MOST_KINDS ? undefined : kinds, toolKind);
  }

  private kindOf(message: Message): number {
    const description = describeKind(message, this.watch);
    let kind = this.kinds.get(description);
    if (kind === undefined) {
      kind = this.kinds.size;
      this.kinds.set(description, kind);
    }
    return kind;
  }
}

/** Messages with the same description are of one kind, until the template looks for a new text. */
export function describeKind(
  { role, content, reasoning, reasoningTags, toolCalls, toolCallId, images, name }: Message,
  watch: Needles,
): number | string {
  let shape = ROLES.indexOf(role);
  shape = shape * 64 + edgesOf(content);
  shape = shape * 65 + (reasoning === undefined ? 64 : edgesOf(reasoning));
  shape = shape * 4 + Math.min(toolCalls?.length ?? 0, MANY);
  shape = shape * 4 + Math.min(images?.length ?? 0, MANY);
  shape = shape * 4 + (name === undefined ? 0 : 1) + (toolCallId === undefined ? 0 : 2);
  const { needles, nameNeedles } = watch;
  let found = needlesIn(content, needles) + needlesInNames(toolCalls, watch);
  if (reasoning) found += needlesIn(reasoning, needles, "r");
  if (name) found += needlesIn(name, nameNeedles, "n");
  if (images) found += textsAround(images, content);
  return found || reasoningTags ? `${shape} ${found} ${reasoningTags}` : shape;
}

/** A template gets the texts between pictures as parts of their own, so it can tell where each picture stands. */
function textsAround(images: readonly MessageImage[], content: string): string {
  const starts = [0, ...images.map(({ at }) => at)];
  return `p${starts.map((start, index) => edgesOf(content.slice(start, starts[index + 1])))};`;
}

function needlesInNames(named: readonly { readonly name: string }[] | undefined, { nameNeedles }: Needles): string {
  if (!named || nameNeedles.length === 0) return "";
  let found = "";
  for (const [at, { name }] of named.entries()) found += needlesIn(name, nameNeedles, `t${Math.min(at, MANY)}.`);
  return found;
}

/** For each needle in the text: whether it starts it, ends it, or comes twice. */
function needlesIn(text: string, needles: readonly string[], field = ""): string {
  let found = "";
  for (let at = 0; at < needles.length; at++) {
    const needle = needles[at];
    if (!text.includes(needle)) continue;
    const bare = text.trim();
    const comesTwice = text.indexOf(needle) !== text.lastIndexOf(needle);
    found += `${field}${at}:${[bare === needle, bare.startsWith(needle), bare.endsWith(needle), comesTwice]};`;
  }
  return found;
}

/** A number below 64 for how short a text is, and the white space at its ends. */
function edgesOf(text: string): number {
  const edge = (unit: number): number => (unit === 0x0a ? 1 : unit === 0x20 ? 2 : isSpace(unit) ? 3 : 0);
  if (text === "") return 0;
  const edges = edge(text.charCodeAt(0)) * 4 + edge(text.charCodeAt(text.length - 1));
  return Math.min((edges === 0 ? text : text.trim()).length, MANY) * 16 + edges;
}

export class RowSituations {
  /** For each message: the kinds before it, the latest first, each with how often it has come. */
  private readonly pasts: string[] = [];
  /** For each message: the set of kinds from it to the end of the render that was last asked about. */
  private futures: number[] = [];

  /** `kinds` is unset for a row with too many. */
  constructor(
    private readonly kinds: readonly number[] | undefined,
    private readonly toolKind: string,
  ) {
    const latest: number[] = [];
    for (const kind of kinds ?? []) {
      this.pasts.push(String.fromCharCode(...latest));
      let at = 0;
      while (at < latest.length && latest[at] >> 2 !== kind) at++;
      const count = at < latest.length ? latest[at] & 3 : 0;
      for (; at > 0; at--) latest[at] = latest[at - 1];
      latest[0] = (kind << 2) + Math.min(count + 1, MANY);
    }
  }

  /** The situation of the turn at `at` in a render of `count` messages. `isWritten` is for one that starts with a prompt. */
  situationOf(at: number, count: number, isWritten: boolean): string | undefined {
    const { kinds } = this;
    if (!kinds || at >= count) return undefined;
    const kindAt = (index: number): number => (index >= 0 && index < count ? kinds[index] + 1 : 0);
    const future = this.kindsFrom(kinds, at, count);
    const place = (at & 1) + 2 * ((count - at) & 1) + 4 * Math.min(at, MANY + 1) + 32 * Math.min(count - at, MANY + 1);
    const near = String.fromCharCode(
      place,
      Number(isWritten),
      kindAt(0),
      kindAt(at - 3),
      kindAt(at - 2),
      kindAt(at - 1),
      kindAt(at),
      kindAt(at + 1),
      kindAt(count - 1),
      future & 0xff,
      (future >> 8) & 0xff,
      (future >> 16) & 0xff,
      future >> 24,
    );
    return `${near}${this.toolKind} ${this.pasts[at]}`;
  }

  private kindsFrom(kinds: readonly number[], at: number, count: number): number {
    if (this.futures.length !== count + 1) {
      this.futures = new Array<number>(count + 1).fill(0);
      for (let index = count - 1; index >= 0; index--)
        this.futures[index] = this.futures[index + 1] | (1 << kinds[index]);
    }
    return this.futures[at];
  }
}
