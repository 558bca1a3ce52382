// Reads logs, record by record: a format builds the tree, credentials are replaced in it, and its paths become rows.
import {
  isJsonArray,
  isJsonObject,
  type JsonValue,
  jsonEntries,
  type OptionNames,
  type Place,
  phrase,
} from "@x/contracts";
import type { LogFormat, LogFormatName, Reading, RecordReader } from "./format.js";
import { ATIF } from "./formats/atif.js";
import { CLAUDE_CODE } from "./formats/claude-code.js";
import { CODEX } from "./formats/codex.js";
import { MINI_SWE_AGENT } from "./formats/mini-swe-agent.js";
import { OPENTELEMETRY } from "./formats/opentelemetry.js";
import { PI } from "./formats/pi.js";
import { SWE_AGENT } from "./formats/swe-agent.js";
import { check, LogError } from "./log-error.js";
import { type LogNotice, LogNotices } from "./notices.js";
import { type LogRow, planRows, writeRows } from "./rows.js";
import { redactSecrets } from "./secrets/redact.js";
import { type Setup, Tree } from "./tree.js";
import { removePictures } from "./turns.js";
import { tryJson, type Value, words } from "./values.js";

const FORMATS: readonly LogFormat[] = [CLAUDE_CODE, CODEX, PI, ATIF, SWE_AGENT, MINI_SWE_AGENT, OPENTELEMETRY];
const FORMAT_NAMES: readonly LogFormatName[] = FORMATS.map(({ name }) => name);

/** How many of a file's first records are enough to tell its format. */
export const RECORDS_TO_DETECT = 8;

/** The format of the log that starts with these records, or nothing if they are no log's. */
export function detectLogFormat(records: readonly JsonValue[], file: string = ""): LogFormatName | undefined {
  const name = file.replace(/\.(?:gz|zstd?|lz4)$/i, "");
  return FORMATS.find((format) => records.some((record) => format.detect(record, name)))?.name;
}

/** How logs are read. */
export interface LogOptions {
  /** Replace credentials by stand-ins. Default: true. */
  readonly redact?: boolean;
  /** Train answers whose context the log holds only in part, as after a PDF or an encrypted summary. Default: false. */
  readonly allowGaps?: boolean;
  /** Whether the model takes pictures. If not, a picture is a gap in the context. Default: true. */
  readonly pictures?: boolean;
  /** Roles to leave out, such as Codex's `developer`. */
  readonly dropRoles?: readonly string[];
}

const OPTION_NAMES: OptionNames<LogOptions> = { redact: true, allowGaps: true, pictures: true, dropRoles: true };

/** One log that is being read. */
export interface OpenLog {
  /** Takes the next record. Gives its rows if it is a whole run, and else none until `end`. */
  add(record: JsonValue, place: Place): Iterable<LogRow>;
  /** Takes a line that is not JSON. */
  addDamaged(text: string, place: Place): void;
  end(): Iterable<LogRow>;
}

/** Reads any number of logs. An answer that several of them hold is trained in the first. */
export interface LogReader {
  /** The rows of a log's text. `file` goes into their places. */
  read(text: string, file?: string): LogRow[];
  /** For a log that comes as a stream. */
  open(format: LogFormatName): OpenLog;
  /** What there is to say of the logs so far. */
  notices(): LogNotice[];
}

/**
 * Makes a reader of agents' logs.
 *
 * @example
 * const reader = createLogReader();
 * const rows = reader.read(await file.text(), file.name);
 */
export function createLogReader(options: LogOptions = {}): LogReader {
  const { redact = true, allowGaps = false, pictures = true, dropRoles = [] } = check.known(options, OPTION_NAMES);
  check.boolean("redact", redact);
  check.boolean("allowGaps", allowGaps);
  check.boolean("pictures", pictures);
  if (!Array.isArray(dropRoles)) check.fail("dropRoles", dropRoles, "a list of roles");
  const notices = new LogNotices();
  const knownAnswers = new Set<number>();
  const knownSecrets = new Set<string>();

  /** The whole log is searched at once, since one turn may show a secret for what it is, and another repeat it bare. */
  function redactLog({ tree, columns }: Reading, place: Place): void {
    const turns = new Set(tree.events.flatMap(({ turn }) => turn ?? []));
    const setups = new Set(tree.events.flatMap(({ answer }): Setup | [] => answer?.setup ?? []));
    const holders = [...turns, ...setups, columns] as JsonValue[];
    const { value, secrets } = redactSecrets(holders);
    for (const [at, holder] of holders.entries()) if (value[at] !== holder) Object.assign(holder as object, value[at]);
    for (const { kind, standIn } of secrets) {
      if (knownSecrets.size < knownSecrets.add(standIn).size) notices.add("secret", place, kind);
    }
  }

  function open(name: LogFormatName): OpenLog {
    const format = FORMATS[FORMAT_NAMES.indexOf(check.choice("format", name, FORMAT_NAMES))];
    let run: { reading: Reading; records: RecordReader; place: Place } | undefined;
    let damaged: Place | undefined;

    function start(place: Place): NonNullable<typeof run> {
      if (damaged) notices.add("damaged-line", damaged);
      damaged = undefined;
      if (run) return run;
      const reading = { tree: new Tree(), notices, columns: {} };
      run = { reading, records: format.open(reading), place };
      return run;
    }

    function finish(): Iterable<LogRow> {
      if (!run) return [];
      const { reading, records, place } = run;
      run = undefined;
      records.end?.();
      if (!pictures) for (const { turn } of reading.tree.events) if (turn) removePictures(turn);
      const plans = planRows(reading, knownAnswers, allowGaps);
      if (redact && plans.length > 0) redactLog(reading, { file: place.file });
      return writeRows(plans, { format, reading, dropRoles });
    }

    return {
      add(record: JsonValue, place: Place): Iterable<LogRow> {
        const { reading, records } = start(place);
        const isWhole = format.isWholeRun?.(record) ?? false;
        if (isWhole) Object.assign(reading.columns, plainColumns(record));
        records.add(record, place);
        if (isWhole && reading.tree.events.length === 0) notices.add("unknown-line", place, "no turns");
        return isWhole ? finish() : [];
      },
      addDamaged(text: string, place: Place): void {
        start(place).records.addDamaged?.(text);
        damaged = place;
      },
      end(): Iterable<LogRow> {
        if (damaged) notices.add("cut-line", damaged);
        damaged = undefined;
        return finish();
      },
    };
  }

  function read(text: string, file?: string): LogRow[] {
    const records = splitRecords(check.text("text", text).replace(/^\ufeff/, ""), file);
    const first: ParsedRecord[] = [];
    for (let next = records.next(); !next.done; next = records.next()) {
      if (first.push(next.value) === RECORDS_TO_DETECT) break;
    }
    const format = detectLogFormat(
      first.map(({ value }) => value ?? null),
      file,
    );
    if (!format) {
      const reason = phrase`this is no whole log in a known format: ${FORMAT_NAMES.join(", ")}`;
      throw new LogError("unknown-format", reason, { place: { file } });
    }
    const log = open(format);
    const rows: LogRow[] = [];
    for (const list of [first, records]) {
      for (const { value, text, place } of list) {
        if (value === undefined) log.addDamaged(text, place);
        else for (const row of log.add(value, place)) rows.push(row);
      }
    }
    return rows.concat([...log.end()]);
  }

  return { read, open, notices: (): LogNotice[] => notices.list() };
}

const FORMAT_KEYS = words(`schema_version session_id trajectory_id notes continued_trajectory_ref environment
  replay_config trajectory_format`);

/** A dataset of runs may have a column such as `reward` beside each. */
function plainColumns(record: JsonValue): Record<string, JsonValue> {
  const entries = isJsonObject(record) ? jsonEntries(record) : [];
  return Object.fromEntries(
    entries.filter(
      ([key, value]) => value !== null && !FORMAT_KEYS.has(key) && !isJsonObject(value) && !isJsonArray(value),
    ),
  );
}

interface ParsedRecord {
  readonly value: Value;
  readonly text: string;
  readonly place: Place;
}

/** A log is one JSON document, or has a record on each line. */
function* splitRecords(text: string, file: string | undefined): Generator<ParsedRecord> {
  const whole = /^\s*(?:\[|\{\s*\n)/.test(text) ? tryJson(text) : undefined;
  if (whole !== undefined) {
    const values = isJsonArray(whole) ? whole : [whole];
    for (const [row, value] of values.entries()) yield { value, text: "", place: { file, row } };
    return;
  }
  for (let start = 0, line = 1, row = 0; start < text.length; line++) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    const own = text.slice(start, end);
    if (own.trim()) yield { value: tryJson(own), text: own, place: { file, line, row: row++ } };
    start = end;
  }
}
