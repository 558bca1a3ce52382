// Finds a rollout's bridges in a time that does not grow with its length.
//
// Most templates know of old messages only what kinds there were (see situations.ts). So a digest of the history is rendered:
// its start, its latest steps, and the last step in which each kind came. A step is a reply with the messages after it.
// A template that prints a count, such as a call's number, shows that when a digest is compared with the whole history,
// which is done the first time that each kind is left out before each kind of step. It then always gets the whole history.
import { isProblem } from "@x/contracts";
import type { Conversation, Message } from "../conversation.js";
import type { ProbedTemplate } from "../labels/probed-template.js";
import { describeKind, MANY } from "../labels/situations.js";
import { type Bridge, findBridge } from "./bridge.js";

/** What comparing has shown of one template, in any of its rollouts. */
interface Trust {
  needsWhole: boolean;
  readonly compared: Set<string>;
}

/** The messages of one kind before the last reply. */
interface Kind {
  count: number;
  lastStep: number;
}

const TRUST = new WeakMap<ProbedTemplate, Trust>();
const MOST_COMPARED = 16_384;

export class History {
  private readonly messages: Message[] = [];
  /** The index of each step's first message. The messages before the first reply are step 0. */
  private readonly steps: number[] = [0];
  /** The kind of each message that has been surveyed. */
  private kindAt: (number | string)[] = [];
  private readonly kinds = new Map<number | string, Kind>();
  private surveyedSteps = 0;
  private needleCount = 0;
  private readonly trust: Trust;

  constructor(
    private readonly template: ProbedTemplate,
    private readonly tools: Conversation["tools"],
    messages: readonly Message[],
  ) {
    this.trust = TRUST.get(template) ?? { needsWhole: template.loaded.hasNumbers, compared: new Set() };
    TRUST.set(template, this.trust);
    for (const message of messages) this.add(message);
  }

  get length(): number {
    return this.messages.length;
  }

  add(message: Message): void {
    if (message.role === "assistant") this.steps.push(this.messages.length);
    this.messages.push(message);
  }

  /** The bridge after the reply at index `at`, and the messages that follow that reply. */
  bridgeAfter(at: number): Bridge | undefined {
    const { template, tools, messages, trust } = this;
    const whole = (): Bridge | undefined => findBridge(template, { messages, tools }, at);
    if (trust.needsWhole) return whole();
    const step = this.steps.lastIndexOf(at);
    this.survey(step);
    const kept = this.digest(step);
    if (kept.length === at) return whole();

    const { watch } = template.loaded;
    const { doubts } = watch;
    const digest = [...kept.map((index) => messages[index]), ...messages.slice(at)];
    let bridge: Bridge | undefined;
    try {
      bridge = findBridge(template, { messages: digest, tools }, kept.length);
    } catch (error) {
      // The digest may break a rule of the template's, and its turns have other numbers than the user knows.
      if (isProblem(error)) return whole();
      throw error;
    }
    const unknown = this.casesOf(kept, at).filter((known) => !trust.compared.has(known));
    if (unknown.length === 0 && watch.doubts === doubts && this.needleCount === this.countNeedles()) return bridge;

    const exact = whole();
    if (watch.doubts !== doubts || !areAlike(bridge, exact)) trust.needsWhole = true;
    if (trust.compared.size > MOST_COMPARED) trust.compared.clear();
    for (const known of unknown) trust.compared.add(known);
    return exact;
  }

  private countNeedles(): number {
    const { needles, nameNeedles } = this.template.loaded.watch;
    return needles.length + nameNeedles.length;
  }

  /** Counts the kinds in the steps before `end`. */
  private survey(end: number): void {
    if (this.needleCount !== this.countNeedles()) {
      this.needleCount = this.countNeedles();
      this.surveyedSteps = 0;
      this.kindAt = [];
      this.kinds.clear();
    }
    for (; this.surveyedSteps < end; this.surveyedSteps++) {
      const lastStep = this.surveyedSteps;
      for (let at = this.steps[lastStep]; at < this.steps[lastStep + 1]; at++) {
        const kind = describeKind(this.messages[at], this.template.loaded.watch);
        this.kindAt[at] = kind;
        this.kinds.set(kind, { count: (this.kinds.get(kind)?.count ?? 0) + 1, lastStep });
      }
    }
  }

  /** The indices of the messages that stand for the steps before `end`. */
  private digest(end: number): number[] {
    const { steps } = this;
    const chosen = new Set([0]);
    for (const { lastStep } of this.kinds.values()) chosen.add(lastStep);
    for (let step = end - 1; step > 0 && steps[end] - steps[step + 1] < MANY; step--) chosen.add(step);
    const kept: number[] = [];
    for (const step of [...chosen].sort((a, b) => a - b))
      for (let at = steps[step]; at < steps[step + 1]; at++) kept.push(at);
    return kept;
  }

  /** Each kind that a digest leaves out, with how often, and with the kinds of the step that follows. */
  private casesOf(kept: readonly number[], at: number): string[] {
    const { watch } = this.template.loaded;
    const step = this.messages.slice(at).map((message) => describeKind(message, watch));
    const context = `${this.needleCount}|${Boolean(this.tools?.length)}|${(at - kept.length) & 1}|${step.join("|")}`;
    const cases: string[] = [];
    for (const [kind, { count }] of this.kinds) {
      let left = count;
      for (const index of kept) if (this.kindAt[index] === kind) left--;
      if (left > 0) cases.push(`${Math.min(left, MANY)}|${kind}|${context}`);
    }
    return cases;
  }
}

function areAlike(one: Bridge | undefined, other: Bridge | undefined): boolean {
  return one?.chat.text === other?.chat.text && one?.closing === other?.closing;
}
