// A task of Label Studio's full export: its `data`, and the `annotations` that people made of it.
import { isRecord, notice, option, phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { isText } from "../../options/kinds.js";
import { dataError } from "../../pipeline-error.js";
import { type Annotation, readSpans, type Unannotated } from "./spans.js";

const SEVERAL = notice(
  "several-annotations",
  "a task has several annotations and none is marked as the ground truth, so the newest was read",
);

export function isLabelStudioTask(row: Row): boolean {
  return isRecord(row.data) && (row.annotations ?? row.completions ?? row.predictions) !== undefined;
}

/** A model's `predictions` are never read. `textKey` is the key of the text in `data`. */
export function parseTask(task: Row, textKey: string | undefined): Annotation | Unannotated {
  const made = recordsIn(task.annotations ?? task.completions).filter((each) => !each.was_cancelled && !each.skipped);
  if (made.length === 0) return { dropReason: phrase`it has no annotation` };
  const truth = made.find((each) => each.ground_truth);
  const timeOf = (each: Row): string => String(each.updated_at ?? each.created_at ?? "");
  const annotation = truth ?? made.reduce((newest, each) => (timeOf(each) >= timeOf(newest) ? each : newest));

  // Relations and a whole text's choices have no stretch, and a region's own choices repeat its id.
  const placed = recordsIn(annotation.result).filter(
    ({ value }) => isRecord(value) && ("start" in value || "labels" in value),
  );
  const regions = placed.filter(({ value }) => Array.isArray((value as Row).labels));
  const ids = new Set(regions.map(({ id }) => id));
  const other = placed.find(
    ({ id, value }) => !Array.isArray((value as Row).labels) && (id === undefined || !ids.has(id)),
  );
  if (other) throw dataError(phrase`the task has a region of the type ${quote(other.type)}, which has no "labels"`);
  const targets = [...new Set(regions.map((region) => region.to_name))];
  if (targets.length > 1)
    throw dataError(phrase`the task has spans in several texts: ${targets.map(quote).join(", ")}`);
  const text = textOf(task.data as Row, textKey, targets[0]);
  const spans = readSpans(
    text,
    regions.map(({ value }) => value),
  );
  return { text, spans, notice: made.length > 1 && !truth ? SEVERAL : undefined };
}

function textOf(data: Row, given: string | undefined, target: unknown): string {
  const keys = Object.keys(data).filter((key) => isText(data[key]));
  const usual = [target, "text", ...(keys.length === 1 ? keys : [])];
  const key = (given === undefined ? usual : [given]).find((name) => keys.includes(name as string));
  if (key !== undefined) return data[key as string] as string;
  throw dataError(
    phrase`the task's text is not known: the texts in its "data" are ${keys.map(quote).join(", ") || "none"}. Name one with ${option("wordsColumn")}`,
  );
}

function recordsIn(value: unknown): Row[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}
