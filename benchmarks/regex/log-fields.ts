// Extraction from real system logs. Each field is a model-written pattern whose group is the span; five of the lines that
// have it are marked, and the extractor must then find the same spans as the pattern in the whole log.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type MarkedText, RegexError, synthesizeExtractor } from "@x/regex-synth";
import { Random } from "../../packages/regex-synth/src/speaker/random.js";

const MARKED_LINES = 5;
const SEEDS = [1, 2, 3];

/** By file: a Debian machine's own, and the samples of the Loghub collection. */
const FIELDS: Readonly<Record<"tuning" | "held out", Record<string, readonly RegExp[]>>> = {
  tuning: {
    "term.log": [
      /\((\d\S*)\) \.\.\./,
      /^Setting up (\S+) /,
      /^Selecting previously unselected package (\S+)\.$/,
      /^Preparing to unpack \.\.\.\/(\S+) /,
      / to provide (\S+) /,
    ],
    "dpkg.log": [/^(\S+ \S+) /, / status (\S+) /, / install ([^\s:]+):/, / <none> (\S+)$/],
    "alternatives.log": [/link group (\S+) updated/, /point to (\S+)$/, /--install (\S+) /],
    "history.log": [/^Start-Date: (.+)$/, /^Commandline: (.+)$/],
    "OpenSSH_2k.log": [/sshd\[(\d+)\]/, /Invalid user (\S+) from/, / port (\d+)/, /rhost=(\S+)/, /^(\w+ +\d+ \S+) /],
    "HDFS_2k.log": [/(blk_-?\d+)/, / size (\d+)/, / src: \/(\S+) /, /(?:INFO|WARN) (\S+): /],
    "Apache_2k.log": [/^\[(.+?)\]/, /\] \[(notice|error)\]/, /\[client (\S+)\]/, /Found child (\d+) /],
    "Linux_2k.log": [
      /\[(\d+)\]:/,
      /rhost=(\S+)/,
      /connection from (\S+) /,
      /session opened for user (\S+) by/,
      / uid=(\d+)/,
    ],
    "Hadoop_2k.log": [
      /^(\S+ \S+) /,
      /^\S+ \S+ [A-Z]+ \[(.+?)\] /,
      /\] (org\.apache\.\S+): /,
      / is : (\S+)$/,
      / for (\d+) seconds/,
    ],
    "Spark_2k.log": [
      / INFO (\S+): /,
      /\(TID (\d+)\)/,
      /total = (\d+),/,
      /boot = (-?\d+),/,
      /Found block (\S+) locally/,
    ],
    "Zookeeper_2k.log": [/ - ([A-Z]+) +\[/, /@(\d+)\] - /, /connection request \/(\S+)$/, /sessionid (0x[0-9a-f]+)/],
    "Proxifier_2k.log": [/^\[(.+?)\] /, /through proxy (\S+) /, / (\d+) bytes(?: \(.+?\))? sent/, /lifetime (.+)$/],
    "OpenStack_2k.log": [
      /\[(req-\S+) /,
      /\[instance: (\S+)\]/,
      / status: (\d+) /,
      / time: (\S+)$/,
      /"[A-Z]+ (\S+) HTTP/,
    ],
    "Windows_2k.log": [/for package: (\S+),/, /ApplicableState: (\d+)/, /Session: (\S+) initialized/],
    "HealthApp_2k.log": [/^[^|]+\|([^|]+)\|/, /onStandStepChanged (\d+)/, /totalCalories=(\d+)/],
  },
  "held out": {
    "Android_2k.log": [
      /^(\S+ \S+) /,
      / [VDIWE] (\w+): /,
      /wakefulness=(\d+),/,
      /\btag="([^"]+)"/,
      /\block=(\d+)/,
      /\buid=(\d+)/,
    ],
    "BGL_2k.log": [/^\S+ (\d+) /, / RAS (\w+) /, /generating (core\.\d+)/, / (\d{4}-\d\d-\d\d-\S+) /, /iar (\w+) dear/],
    "HPC_2k.log": [/^(\d+) /, /\(HWID=(\d+)\)/, /ambient=(\d+)/, /\(command (\d+)\)/],
    "Mac_2k.log": [
      /^(\w+ +\d+ \S+) /,
      /^\w+ +\d+ \S+ (\S+) /,
      /taskID\[(\d+)\]/,
      / port = (\d+) /,
      /Wake reason: (.+)$/,
    ],
    "Thunderbird_2k.log": [
      /\[(\d+)\]:/,
      /from any \[(\S+)\] datasource/,
      /synchronized to (\S+),/,
      /stratum (\d+)/,
      / for user (\w+)/,
    ],
  },
};

function spansOf(text: string, search: RegExp): [number, number][] {
  return [...text.matchAll(search)].map(({ indices }) => indices?.[1] ?? indices?.[0] ?? [0, 0]);
}

export interface FieldResult {
  readonly field: string;
  readonly pattern: string | undefined;
  /** The lines where the extractor and the field's pattern differ. */
  readonly wrong: readonly string[];
}

/** One result for each field of the logs that are in the folder, and each draw of marked lines. */
export function* extractFields(folder: string, share: keyof typeof FIELDS): Generator<FieldResult> {
  for (const [file, fields] of Object.entries(FIELDS[share])) {
    if (!existsSync(join(folder, file))) continue;
    const texts = readFileSync(join(folder, file), "utf8").split(/[\r\n]+/);
    for (const field of fields) {
      const lines = texts.map((text): MarkedText => ({ text, spans: spansOf(text, new RegExp(field, "gd")) }));
      const withField = lines.filter(({ spans }) => spans.length > 0);
      for (const seed of withField.length > MARKED_LINES ? SEEDS : []) {
        const pattern = learn(new Random(seed).shuffle(withField).slice(0, MARKED_LINES));
        const search = new RegExp(pattern ?? "(?!)", "gdu");
        const wrong = lines.flatMap(({ text, spans }) => (String(spansOf(text, search)) === String(spans) ? [] : text));
        yield { field: `${file} ${field}`, pattern, wrong };
      }
    }
  }
}

function learn(marked: readonly MarkedText[]): string | undefined {
  try {
    return synthesizeExtractor(marked).pattern;
  } catch (error) {
    if (error instanceof RegexError) return undefined;
    throw error;
  }
}
