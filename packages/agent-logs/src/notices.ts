// What a reader has to say. A cause is said once, with a count, however many logs share it.
import { type Notice, notice, option, type Phrase, type Place, phrase, quote } from "@x/contracts";

const WORDING = {
  "bookkeeping-lines": (): Phrase => phrase`lines of bookkeeping, which the model never saw, were passed over`,
  "unknown-line": (kind: string): Phrase => phrase`lines of the unknown kind ${quote(kind)} were left out`,
  "cut-line": (): Phrase => phrase`a log's last line is cut, and was left out`,
  "damaged-line": (): Phrase => phrase`lines that are not JSON were left out`,
  "unlinked-line": (): Phrase =>
    phrase`lines whose parent is not in the log were read as following the line before them`,
  "missing-text": (what: string): Phrase => phrase`the model was also given ${what}, which the log does not hold`,
  "stray-result": (): Phrase => phrase`results that answer no call of their context were left out`,
  "unfinished-answer": (): Phrase => phrase`answers that were aborted, failed, empty or cut short were not trained`,
  "harness-answer": (): Phrase => phrase`what the harness wrote in the assistant's name was not trained`,
  "copied-answer": (): Phrase => phrase`answers that were copied from another run are only context`,
  "unread-answer": (type: string): Phrase => phrase`answers with a part of the type ${quote(type)} were not trained`,
  "missing-context": (reason: string): Phrase =>
    phrase`answers were not trained, since ${reason}. To train them all the same, use ${option("allowGaps")}`,
  "partial-context": (reason: string): Phrase => phrase`answers were trained, though ${reason}`,
  "unasked-answer": (): Phrase => phrase`answers with nothing before them were not trained`,
  "no-content": (): Phrase => phrase`spans were recorded without their messages. Turn on the capture of content`,
  "no-system-prompt": (): Phrase => phrase`the log does not hold the system prompt. Give it with ${option("system")}`,
  "no-tools": (): Phrase => phrase`the log does not define the tools that it calls. Give them with ${option("tools")}`,
  secret: (kind: string): Phrase => phrase`credentials of the kind ${quote(kind)} were replaced by stand-ins`,
} satisfies Record<string, (subject: string) => Phrase>;

/** The causes that a reader reports. */
export type LogNoticeCode = keyof typeof WORDING;

const LOSSES: readonly LogNoticeCode[] = [
  "unknown-line",
  "damaged-line",
  "missing-text",
  "partial-context",
  "stray-result",
];

/** One cause. Its `place` is the first at which it was met. */
export interface LogNotice extends Notice<LogNoticeCode> {
  /** How many lines, answers, rows or different credentials it concerns. */
  readonly count: number;
}

export class LogNotices {
  trainedAnswers = 0;
  private readonly causes = new Map<string, Notice<LogNoticeCode> & { count: number }>();

  add(code: LogNoticeCode, place: Place, subject?: string): void {
    const key = subject === undefined ? code : `${code} ${subject}`;
    const known = this.causes.get(key);
    if (known) known.count++;
    else {
      const said = notice(code, WORDING[code](subject ?? ""), { place, subject });
      this.causes.set(key, { ...said, isLoss: LOSSES.includes(code), count: 1 });
    }
  }

  /** Counts a line that adds nothing to the context, and names its kind unless that is known. */
  passOver(kind: string | undefined, known: ReadonlySet<string>, place: Place): void {
    if (known.has(kind ?? "")) this.add("bookkeeping-lines", place);
    else this.add("unknown-line", place, kind ?? "no type");
  }

  list(): LogNotice[] {
    const causes = [...this.causes.values()];
    const gaps = causes.filter(({ code }) => code === "missing-context");
    const answers = gaps.reduce((sum, { count }) => sum + count, this.trainedAnswers);
    // One gap may cost nearly all of a log, so the share comes first.
    return causes.map((cause) => {
      const { code, count, place, subject } = cause;
      if (code !== "missing-context") return { ...cause };
      return { ...cause, ...notice(code, phrase`${count} of ${answers} ${cause.phrase}`, { place, subject }) };
    });
  }
}
