// OpenTelemetry's spans, out of the wrappings in which collectors and their viewers export them.
import { isJsonArray, isJsonObject, type JsonValue, jsonEntries, jsonObject } from "@x/contracts";
import { listAt, textAt, type Value, valueAt } from "../values.js";

export type Attributes = ReadonlyMap<string, JsonValue>;

export interface Span {
  readonly id: string | undefined;
  readonly parentId: string | undefined;
  readonly attributes: Attributes;
  readonly events: readonly { readonly name: string | undefined; readonly attributes: Attributes }[];
  readonly hasFailed: boolean;
  /** It has a start time, as every exporter's spans do. A dataset made from traces may keep only ids and tags. */
  readonly isTimed: boolean;
}

/** The keys under which OTLP, Tempo and Jaeger nest their lists. */
const LISTS = [
  "resourceSpans",
  "resource_spans",
  "batches",
  "scopeSpans",
  "scope_spans",
  "instrumentationLibrarySpans",
  "resourceLogs",
  "scopeLogs",
  "logRecords",
  "data",
  "spans",
];

const START_TIMES = ["startTimeUnixNano", "start_time_unix_nano", "timeUnixNano", "startTime", "start_time"];

function firstText(value: Value, ...keys: string[]): string | undefined {
  return keys.map((key) => textAt(value, key)).find(Boolean);
}

function idOf(span: Value): string | undefined {
  return firstText(span, "spanId", "span_id", "spanID") ?? textAt(span, "context", "span_id");
}

export function* findSpans(record: JsonValue): Generator<Span> {
  const given = valueAt(record, "attributes") ?? valueAt(record, "tags");
  if (given === undefined || idOf(record) === undefined) {
    for (const key of LISTS) for (const inner of listAt(record, key)) yield* findSpans(inner);
    return;
  }
  const attributes = readAttributes(given);
  const status = valueAt(record, "status", "code") ?? valueAt(record, "status", "status_code");
  const events = [...listAt(record, "events"), ...listAt(record, "logs")].map((event) => {
    const own = readAttributes(valueAt(event, "attributes") ?? valueAt(event, "fields"));
    return { name: textAt(event, "name") ?? textAt(own.get("event")), attributes: own };
  });
  yield {
    id: idOf(record),
    parentId: firstText(record, "parentSpanId", "parent_span_id", "parent_id") ?? idOf(listAt(record, "references")[0]),
    attributes,
    events,
    isTimed: START_TIMES.some((key) => valueAt(record, key) !== undefined),
    hasFailed:
      status === 2 || /ERROR$/.test(String(status)) || attributes.has("error.type") || attributes.get("error") === true,
  };
}

/** OTLP and Jaeger have a list of keys and values. An SDK's own exporter has an object. */
function readAttributes(given: Value): Attributes {
  if (isJsonArray(given)) return new Map(given.map(readPair));
  return new Map(isJsonObject(given) ? jsonEntries(given) : []);
}

function readPair(pair: JsonValue): [string, JsonValue] {
  return [textAt(pair, "key") ?? "", unwrap(valueAt(pair, "value") ?? null)];
}

/** `{ stringValue: "a" }` gives "a". */
function unwrap(value: JsonValue): JsonValue {
  if (!isJsonObject(value)) return value;
  const [type, inner] = jsonEntries(value)[0] ?? ["", null];
  if (type.startsWith("array")) return listAt(inner, "values").map(unwrap);
  if (type.startsWith("kvlist")) return jsonObject(listAt(inner, "values").map(readPair));
  return type.startsWith("int") ? Number(inner) : inner;
}

/** `PREFIX.0.role` and `PREFIX.0.tool_calls.0.name` give a list of objects. */
export function readIndexed(attributes: Attributes, prefix: string): JsonValue[] {
  const items = new Map<number, Map<string, JsonValue>>();
  for (const [key, value] of attributes) {
    const [, index, rest] = (key.startsWith(prefix) && /^\.(\d+)\.(.+)/.exec(key.slice(prefix.length))) || [];
    if (rest) items.set(Number(index), (items.get(Number(index)) ?? new Map()).set(rest, value));
  }
  return [...items]
    .sort(([a], [b]) => a - b)
    .map(([, item]) => (item.has("tool_calls") ? item : item.set("tool_calls", readIndexed(item, "tool_calls"))));
}
