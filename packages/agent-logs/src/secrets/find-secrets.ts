// Finds credentials in a text: by secretlint's recommended rules, and by a few for what those leave out. Together the
// rules are slow, so each runs only on a text that has its cue.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

export interface Found {
  readonly kind: string;
  readonly secret: string;
  /** Where it starts in the text. */
  readonly at: number;
  /** Only its surroundings show it to be a secret, so no rule would find it elsewhere. */
  readonly isBare: boolean;
}

const PASSWORD_IN_URL = /:\/\/[^\s/:]{0,256}:[^\s/@]{1,256}@/;

/** For each of secretlint's rules, something that all of its matches hold. Null for a rule that finds nothing in text. */
export const CUES: Readonly<Record<string, RegExp | null>> = {
  "1password": /ops_ey/,
  anthropic: /sk-ant-/,
  aws: /A(?:3T[A-Z\d]|KIA|GPA|IDA|ROA|IPA|NPA|NVA|SIA)[A-Z\d]{16}|(?:CCESS|ccess)_?[Kk]/,
  basicauth: PASSWORD_IN_URL,
  cloudflare: /cf(?:k|ut|at)_/,
  "database-connection-string": PASSWORD_IN_URL,
  databricks: /dapi[\dA-Fa-f]{8}/,
  docker: /dckr_pat_/,
  figma: /figd_/,
  // A text must not be able to turn the search off.
  "filter-comments": null,
  gcp: null,
  github: /gh[pousr]_|github_pat_/,
  gitlab: /glpat-/,
  grafana: /gl(?:c|sa)_/,
  groq: /gsk_/,
  "hashicorp-vault": /hv[sbr]\./,
  huggingface: /hf_[A-Za-z]{34}/,
  linear: /lin_api_/,
  notion: /ntn_\d/,
  npm: /npm_\w{36}|_authToken=|:x-oauth-basic@/,
  openai: /T3BlbkFJ/,
  privatekey: /PRIVATE KEY/,
  sendgrid: /SG\.\w/,
  shopify: /shp(?:pa|ca|at|ss)_/,
  slack: /xox[bpaor]-|xapp-|hooks\.slack\.com/,
  stripe: /k_(?:live|test)_/,
  tailscale: /tskey-/,
  vercel: /vc[piark]_/,
};

interface Rule {
  readonly cue: RegExp;
  find(text: string, found: Found[]): void;
}

interface Report {
  readonly message: { readonly id: string; readonly values: Readonly<Record<string, unknown>> };
  readonly range: readonly [number, number];
}

/** The part of secretlint's interface that its scanners use. Its own runner is asynchronous, and needs Node. */
interface Scanner {
  readonly meta: { readonly id: string };
  create(context: object, options: object): { file(source: { content: string }): void };
}

export function scannerName({ meta }: Pick<Scanner, "meta">): string {
  return meta.id.replace("@secretlint/secretlint-rule-", "");
}

function toMessage(id: string, values: Record<string, unknown> = {}): Report["message"] {
  return { id, values };
}

/** The rest of an address or of a line is no secret, and the model may need it. */
const INNER_SECRET: Readonly<Record<string, RegExp>> = {
  password: /^(.*?:\/\/[^:]*:)([^@]+)@/,
  npm: /^(["']?)([\w+/=.-]{8,})/,
  aws: /^()(.+)/,
};

function fromSecretlint(scanner: Scanner): Rule[] {
  const cue = CUES[scannerName(scanner)];
  const kind = cue === PASSWORD_IN_URL ? "password" : scannerName(scanner);
  if (!cue) return [];
  function find(text: string, found: Found[]): void {
    function report({ message, range: [start, end] }: Report): void {
      if (message.id === "AWSAccountID") return;
      // Some rules give the length of the secret, but the start of the name before it.
      const quoted = Object.values(message.values).find(
        (value) => typeof value === "string" && value.length === end - start,
      );
      const match = typeof quoted === "string" ? quoted : text.slice(start, end);
      const at = Math.max(start, text.indexOf(match, start));
      const [, before, secret] = INNER_SECRET[kind]?.exec(match) ?? ["", "", kind in INNER_SECRET ? "" : match];
      if (secret) found.push({ kind, secret, at: at + before.length, isBare: kind in INNER_SECRET });
    }
    const context = { createTranslator: (): typeof toMessage => toMessage, report };
    scanner.create(context, { enableIDScanRule: true }).file({ content: text });
  }
  return [{ cue, find }];
}

/** Whether letters and digits alternate as in a key, and not as in a name such as `sha256_of_file2`. */
export function looksRandom(text: string): boolean {
  return (text.match(/[A-Za-z]\d|\d[A-Za-z]/g)?.length ?? 0) >= 3;
}

/** A variable to expand, a path, a call or a type. */
const REFERENCE = /^[$%{<(/~[]|^\.+\/|^[\w.]+[([]|^(?:u?int|float|bytes|base)\d\w*$/i;
const DIGIT_OR_SIGN = /[\d!@#$%^&*]/;

function mayBePassword(text: string): boolean {
  return /^\S{6,128}$/.test(text) && !REFERENCE.test(text);
}

/** Whether a value that could be code is a password that someone chose, and not a name. */
function looksChosen(text: string): boolean {
  const isName = /^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+!?$|passw(?:or)?d/i.test(text);
  return mayBePassword(text) && !isName && /[A-Za-z]/.test(text) && DIGIT_OR_SIGN.test(text);
}

/** Words of types, placeholders and manuals, which stand where a password would. */
const STANDS_FOR_PASSWORD =
  /passw|passphrase|\b(?:pass|pwd|secret|key|token|your|example|placeholder|change ?me|redacted|hidden|hash(?:ed)?|str(?:ing)?|number|boolean|object|buffer|unknown|undefined|required|optional|option|argument|parameter|x+)s?\b/i;

/** What goes on from an operator or a closing quote, a type with brackets, or a package's version. */
const PIECE_OF_CODE = /^[^\p{L}\d]|[<>{}[\]|]|^\d{1,3}\.\d{1,3}\.\d{1,3}(?!\d)/u;

/** Whether a value that cannot be a variable is a password. It then needs no digit or sign to tell it from a name. */
export function isLiteralPassword(text: string): boolean {
  if (looksChosen(text)) return true;
  if (!mayBePassword(text) || PIECE_OF_CODE.test(text)) return false;
  return DIGIT_OR_SIGN.test(text) || !STANDS_FOR_PASSWORD.test(text.replace(/_|(?<=[a-z])(?=[A-Z])/g, " "));
}

/** The secret is the pattern's first group, which ends its match. */
function byPattern(
  kind: string,
  cue: RegExp,
  pattern: RegExp,
  isBare: boolean = false,
  isSecret: (text: string) => boolean = looksRandom,
): Rule {
  function find(text: string, found: Found[]): void {
    for (const { 0: match, 1: secret, index } of text.matchAll(pattern)) {
      if (isSecret(secret)) found.push({ kind, secret, at: index + match.length - secret.length, isBare });
    }
  }
  return { cue, find };
}

const NAME = `(?:(?:api|access|secret|private|account)[_-]?key|secret|(?:[_-]|access|auth|refresh|api)token|password|passwd)`;
const KEY = String.raw`[\w+/-]{16,512}={0,2}`;

/** For a key of an object, and its value. */
export const SECRET_NAME: RegExp = new RegExp(`(?:^token|${NAME})$`, "i");
export const SECRET_VALUE: RegExp = new RegExp(`^${KEY}$`);

// A name such as `FAIL_TO_PASS` lists tests.
const PASSWORD = "(?:pass(?:word|wd|phrase)|(?<!_to)_pass|_pwd|secret(?:_?key)?)";
const PASSWORD_CUE =
  /(?:ssword|SSWORD|sswd|SSWD|hrase|HRASE|_pass|_PASS|_pwd|_PWD|ecret|ECRET|t_?[kK]ey|T_?KEY)["' \\]{0,3}[:=]/;
export const PASSWORD_NAME: RegExp = new RegExp(`${PASSWORD}$`, "i");

function byPassword(cue: RegExp, before: string, isSecret: (text: string) => boolean = isLiteralPassword): Rule {
  // Without quotes, a value ends where a shell or a list would end it.
  const value = String.raw`["']?((?<=["'])[^\s"']{6,128}(?= ?["'])|[^\s"'\x60,;&()]{6,128}(?=[\s"'\x60;&]|$))`;
  return byPattern("password", cue, new RegExp(before + value, "gi"), true, isSecret);
}

const armour = (word: string): string => `-----${word} [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----`;
const FIRST_LINE = String.raw`(?:(?!-----).){1,160}?[A-Za-z\d+/]{60,4000}={0,2}`;
const LATER_LINES = String.raw`(?:\s[^A-Za-z]{0,16}?[A-Za-z\d+/]{60,80}={0,2}){0,200}`;
/** A tool may show a private key with line numbers, or only its first lines. */
const SHOWN_KEY = new RegExp(
  `(${armour("BEGIN")}${FIRST_LINE}${LATER_LINES}(?:(?:(?!-----).){0,120}${armour("END")})?)`,
  "gs",
);

const RULES: readonly Rule[] = [
  ...(rules as unknown as Scanner[]).flatMap(fromSecretlint),
  byPattern("privatekey", /PRIVATE KEY/, SHOWN_KEY),
  byPattern("api-key", /sk-[\w-]{20}/, /(?<![\w-])(sk-[\w-]{20,512})/g),
  byPattern("google", /AIza|ya29\./, /(?<![\w-])(AIza[\w-]{35}|ya29\.[\w-]{30,2048})/g),
  byPattern("jwt", /\.eyJ/, /(?<![\w-])(eyJ[\w-]{8,2048}\.eyJ[\w-]{8,16384}\.[\w-]{16,2048})/g),
  byPattern("token", /[Bb]earer [\w+/.-]{16}/, /[Bb]earer ([\w+/-][\w+/.~-]{14,2048}[\w+/-]={0,2})/g, true),
  byPattern(
    "token",
    /uthorization/,
    /uthorization["' ]{0,3}[:=]["' ]{0,3}(?:basic|token) ([\w+/-]{12,2048}={0,2})/gi,
    true,
    (text) => /\d|[a-z][A-Z]/.test(text),
  ),
  byPattern(
    "token",
    /_KEY=|-(?:key|token|secret) /,
    new RegExp(`(?:_KEY=|--[a-z-]{0,20}(?:key|token|secret) )["']?(${KEY})(?![\\w+/(-]|\\.\\w)`, "g"),
    true,
  ),
  byPassword(PASSWORD_CUE, `${PASSWORD}["' ]{0,3}[:=] {0,3}`, looksChosen),
  // A value is literal in quotes, after a shell's `=`, or as the rest of a line of YAML, whose break may be blanked.
  // Out of quotes, a dotted name is code.
  byPassword(
    PASSWORD_CUE,
    String.raw`${PASSWORD}(?:["' ]{0,3}[:=] {0,3}(?=["'])|(?:=|: (?=[^\s"']{6,128}(?:[\r\n]|  | #|$)))(?![a-z_]\w{0,128}\??\.\w))`,
  ),
  byPassword(/--password /, "--password "),
  byPassword(/curl /, String.raw`curl [^\n]{0,200}?(?<= )(?:-u|--user) ["']?[\w.@-]{1,64}:`),
  byPattern(
    "password",
    PASSWORD_IN_URL,
    /:\/\/[^\s/:]{0,256}:([^\s/@${}<>]{6,256})(?=@)/g,
    true,
    (text) => looksRandom(text) || isLiteralPassword(text),
  ),
  byPattern(
    "token",
    /(?:ey|EY|et|ET|en|EN|rd|RD|wd|WD)["' \\]{0,3}[:=]["' \\]{0,3}[\w+/-]{16}/,
    new RegExp(String.raw`(?:\btoken|${NAME})["' ]{0,3}[:=]["' ]{0,3}(${KEY})(?![\w+/(-]|\.\w)`, "gi"),
    true,
  ),
];

const ANY_CUE = new RegExp([...new Set(RULES.map(({ cue }) => cue.source))].join("|"));

/**
 * Rules want no letter before a key. So escapes in JSON text, a terminal's colours, and the letters of scripts that put
 * no space between words are blanked, each to its own length.
 */
// biome-ignore lint/suspicious/noControlCharactersInRegex: A colour starts with the escape character.
const DISGUISE = /\\(?:[nrt]|(?=")|u001b\[[\d;]{0,20}m)|\x1b\[[\d;]{0,20}m|[\u0e00-\ud7ff]+/g;

export function findSecrets(text: string): Found[] {
  const found: Found[] = [];
  if (text.length < 12 || !ANY_CUE.test(text)) return found;
  const plain = text.replace(DISGUISE, (disguise) => " ".repeat(disguise.length));
  for (const { cue, find } of RULES) if (cue.test(plain)) find(plain, found);
  return found;
}
