// Two datasets with shapes of their own, brought into SQuAD's.
import { phrase } from "@x/contracts";
import { QaError } from "../qa-error.js";
import { CodePointIndex } from "../text.js";
import { CellReader, type Fields, isList, isRecord } from "./cells.js";
import type { GoldAnswer } from "./example.js";

const cells = new CellReader("invalid-example");

/** The same fields if they are of neither dataset. */
export function inSquadShape(fields: Fields): Fields {
  if (fields.document_text !== undefined && fields.question === undefined) return fromNaturalQuestions(fields);
  const isMrqa = fields.detected_answers !== undefined && typeof fields.context === "string";
  return isMrqa ? fromMrqa(fields, fields.context as string) : fields;
}

/** A list of objects, which the hub stores as an object of lists. */
function records(name: string, value: unknown): Fields[] {
  if (value === undefined || value === null) return [];
  if (isList(value) && Array.from(value).every(isRecord)) return Array.from(value) as Fields[];
  if (!isRecord(value) || !Object.values(value).every(isList)) throw cells.wrong(name, value, "a list of objects");
  const columns = Object.entries(value as Record<string, ArrayLike<unknown>>);
  return Array.from(columns[0]?.[1] ?? [], (_, at) => Object.fromEntries(columns.map(([key, all]) => [key, all[at]])));
}

/**
 * The simplified form, whose tokens are what lies between single spaces. An annotator's short answers count as one, from
 * the first to the last, as in the dataset's baseline. Where no annotator gave one, the long answers stand in, since the
 * page does answer the question.
 */
function fromNaturalQuestions(fields: Fields): Fields {
  const context = cells.text("document_text", fields.document_text);
  const example = { id: fields.example_id ?? fields.id, question: fields.question_text, context };
  if (fields.annotations === undefined) return example;
  const annotations = records("annotations", fields.annotations);
  const short = annotations.map(({ short_answers: spans }) => records("short_answers", spans));
  const spanLists = short.some(({ length }) => length > 0)
    ? short
    : annotations.map(({ long_answer: span }) => (isRecord(span) ? [span] : []));

  const starts = [0];
  for (let space = context.indexOf(" "); space >= 0; space = context.indexOf(" ", space + 1)) starts.push(space + 1);
  starts.push(context.length + 1);
  const index = new CodePointIndex(context);
  const answers = spanLists.flatMap((spans): GoldAnswer[] => {
    const first = Math.min(...spans.map((span) => cells.integer("start_token", span.start_token) ?? -1));
    const end = Math.max(...spans.map((span) => cells.integer("end_token", span.end_token) ?? -1));
    if (end < 0) return [];
    if (first < 0 || first >= end || end >= starts.length) {
      const message = phrase`An answer runs from token ${first} to ${end}, but "document_text" has ${starts.length - 1}.`;
      throw new QaError("answer-not-found", message);
    }
    return [{ text: context.slice(starts[first], starts[end] - 1), answer_start: index.toCodePoint(starts[first]) }];
  });
  return { ...example, answers };
}

/**
 * `detected_answers` has the places, whose ends are inclusive, and whose text may differ in case from the one given.
 * The first is the label. The texts under `answers` follow it, since scoring accepts them too.
 */
function fromMrqa(fields: Fields, context: string): Fields {
  const index = new CodePointIndex(context);
  const located = records("detected_answers", fields.detected_answers).flatMap(({ text: given, char_spans: spans }) => {
    const span = isList(spans) ? spans[0] : records("char_spans", spans)[0];
    if (span === undefined) return [];
    const ends = isList(span) ? [span[0], span[1]] : isRecord(span) ? [span.start, span.end] : [];
    const [start = -1, last = -1] = ends.map((each) => cells.integer("char_spans", each));
    if (start < 0 || last < start) throw cells.wrong("char_spans", span, "the places of a first and a last character");
    const [stated, found] = [cells.text("text", given), context.slice(index.toUtf16(start), index.toUtf16(last + 1))];
    // A span that misses its text is looked for nearby, as any wrong `answer_start` is.
    return [{ text: lettersOf(found).includes(lettersOf(stated)) ? found : stated, answer_start: start }];
  });
  const accepted = Array.from(isList(fields.answers) ? fields.answers : [], (text) => ({ text }));
  const others = accepted.filter(({ text }) => !located.some((answer) => answer.text === text));
  return { ...fields, answers: [...located, ...others] };
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}
