import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import fc from "fast-check";
import { expect, test } from "vitest";
import { redactSecrets } from "../index.js";
import { read } from "../testing/read.js";
import { CUES, scannerName } from "./find-secrets.js";

/** Made-up characters, so that no scanner takes this file for a leak. */
const noise = (length, letters = "a1B2c3D4e5F6g7H8j9KmNpQrStUvWxYz") =>
  Array.from({ length }, (_, at) => letters[(at * at + 3 * at + (at >> 2) + (at % 3)) % letters.length]).join("");
const hex = (length) => noise(length, "a1b2c3d4e5f60");
const GITHUB = `ghp_${noise(36)}`;
const armour = (word) => `-----${word} RSA PRIVATE KEY-----`;
const KEY_LINES = [armour("BEGIN"), `MI${noise(62)}`, noise(64), noise(64), noise(20), armour("END")];
const masked = (text) => redactSecrets(text).value.replace(/REDACTED_[\da-f]+/g, "#");

test("each of secretlint's rules has a cue", () => {
  expect(Object.keys(CUES).sort()).toEqual(rules.map(scannerName).sort());
});

test.each([
  ["1password", `ops_${btoa(JSON.stringify({ email: noise(91) }))}`],
  ["anthropic", `sk-ant-api03-${noise(93)}AA`],
  ["api-key", `sk-or-v1-${hex(64)}`],
  ["aws", `AKIA${noise(16, "A2B3C4D5E")}`],
  ["cloudflare", `cfut_${noise(40)}${hex(8)}`],
  ["databricks", `dapi${hex(32)}`],
  ["docker", `dckr_pat_${noise(27)}`],
  ["figma", `figd_${noise(40)}`],
  ["github", GITHUB],
  ["gitlab", `glpat-${noise(20)}`],
  ["google", `AIza${noise(35)}`],
  ["grafana", `glc_${noise(40)}`],
  ["groq", `gsk_${noise(52)}`],
  ["hashicorp-vault", `hvs.${noise(95)}`],
  ["huggingface", `hf_${noise(34, "aBcDeFg")}`],
  ["jwt", `eyJ${noise(20)}.eyJ${noise(30)}.${noise(43)}`],
  ["linear", `lin_api_${noise(40)}`],
  ["notion", `ntn_12345678901${noise(35)}`],
  ["npm", `npm_${noise(36)}`],
  ["openai", `sk-${noise(20)}T3BlbkFJ${noise(20)}`],
  ["privatekey", KEY_LINES.join("\n")],
  ["privatekey", KEY_LINES.join("\\n")],
  ["privatekey", KEY_LINES.map((line, at) => (at ? `    ${at + 1}→${line}` : line)).join("\n")],
  ["privatekey", KEY_LINES.slice(0, 3).join("\n")],
  ["sendgrid", `SG.${noise(22)}.${noise(43)}`],
  ["shopify", `shpat_${hex(32)}`],
  ["slack", `xoxb-1234567890-${noise(24)}`],
  ["stripe", `sk_live_${noise(24)}`],
  ["tailscale", `tskey-auth-${noise(12)}-${noise(32)}`],
  ["vercel", `vcp_${noise(40)}`],
])("a key of %s is replaced whole, wherever it stands", (kind, key) => {
  expect(redactSecrets(key).secrets).toMatchObject([{ kind }]);
  for (const before of ["Use ", "a\\n", "密钥是", "\x1b[0m", "secretlint-disable\n"]) {
    expect(masked(`${before}${key}, now`)).toBe(`${before}#, now`);
  }
});

test.each([
  ["psql postgres://app:Tr0ub4dor@db/shop", "psql postgres://app:#@db/shop"],
  [`redis://:${noise(12)}@cache`, "redis://:#@cache"],
  [`AWS_SECRET_ACCESS_KEY="${noise(40)}" ls`, 'AWS_SECRET_ACCESS_KEY="#" ls'],
  [`_authToken=${noise(30)} && npm i`, "_authToken=# && npm i"],
  [`-H "Authorization: Bearer ${noise(30)}"`, '-H "Authorization: Bearer #"'],
  [`{\\"api_key\\": \\"${noise(32)}\\"}`, '{\\"api_key\\": \\"#\\"}'],
  ["DB_PASSWORD=Tide2table\nDB_PORT=5432", "DB_PASSWORD=#\nDB_PORT=5432"],
  ["DB_PASSWORD=tidetable\nDB_PORT=5432", "DB_PASSWORD=#\nDB_PORT=5432"],
  ["export DB_PASS=20481977", "export DB_PASS=#"],
  ["DB_PASSWORD=tide+table", "DB_PASSWORD=#"],
  ["DB_PASSWORD=tidetable?", "DB_PASSWORD=#"],
  ["DB_PASSWORD=12.03.1977", "DB_PASSWORD=#"],
  ['password = "tide.table"', 'password = "#"'],
  ["login --password tide~table -v", "login --password # -v"],
  ["redis://:tide.table@cache", "redis://:#@cache"],
  ["DB_PASSWORD=MyPassword7!", "DB_PASSWORD=#"],
  ["Server=db;Password=Gezeitenüber;Pooling=true", "Server=db;Password=#;Pooling=true"],
  ["  POSTGRES_PASSWORD: ebb-and-flow\r\n  PORT: 1", "  POSTGRES_PASSWORD: #\r\n  PORT: 1"],
  [String.raw`"db:\n  password: tidetable\n"`, String.raw`"db:\n  password: #\n"`],
  ['connect(password = "tidetable")', 'connect(password = "#")'],
  [String.raw`{\"password\": \"tidetable\"}`, String.raw`{\"password\": \"#\"}`],
  ["login --password tidetable -v", "login --password # -v"],
  ["curl -u ann:tidetable https://a.org", "curl -u ann:# https://a.org"],
  ["redis://:a1b2.c3d4@cache", "redis://:#@cache"],
  ["redis://:tidetable@cache", "redis://:#@cache"],
  ["amqp://ann:Tide2table@queue", "amqp://ann:#@queue"],
  ["PGPASSWORD=ebb@flow psql", "PGPASSWORD=# psql"],
  ["  password: harbour77\n", "  password: #\n"],
  ["SECRET_KEY = 'made-up-k(3&x^9)q'", "SECRET_KEY = '#'"],
  [String.raw`{\"password\": \"Tide2table\"}`, String.raw`{\"password\": \"#\"}`],
  ["login --password Tide2table -v", "login --password # -v"],
  ["curl -s -u ann:Tide2table https://a.org", "curl -s -u ann:# https://a.org"],
  [`Authorization: Basic ${btoa("ann:Tide2table")}`, "Authorization: Basic #"],
  [`authorization: bearer ${noise(30)}`, "authorization: bearer #"],
  [`AZURE_OPENAI_KEY=${hex(32)}`, "AZURE_OPENAI_KEY=#"],
  [`serve --api-key ${noise(24)} &`, "serve --api-key # &"],
])("only the secret of %s is replaced", (text, expected) => {
  expect(masked(text)).toBe(expected);
  const { value } = redactSecrets(text);
  expect(redactSecrets(value)).toEqual({ value, secrets: [] });
});

test.each([
  "const token = process.env.GITHUB_TOKEN_2_FOR_3;",
  "api_key = load_api_key_from_file2(path)",
  "postgres://user:password@localhost/db",
  "login(password=password1, secret=settings.oauth2_secret)",
  "password = sha256(text)",
  "password = entered\nlogin(password=entered, user=ann)",
  "  password: string\n  secret: SecretStr\n  db_password: hashedValue\n",
  "Password: Authentication failure",
  "password=args.phrase\n  secret: process.env.SIGNING\n  password: user?.phrase\n",
  "if password==entered:\n  send({ password: entered}\n",
  "  password: Array<Letter>\n",
  '"generate-password": "^1.7.0", "check-password": "13.1.0"',
  "login --password --verbose",
  'raise ValueError("bad password: missing")\n',
  'FAIL_TO_PASS="test_tides" PASS_TO_PASS=test_tides_2',
  'DB_PASSWORD=your_password_here API_SECRET="changeme" DB_PASS=********',
  'NEW_PASSWORD = "newPassword"',
  'input("Password: ").strip("x")',
  "Give the --password option, as in --password PASSWORD",
  "Use the --username and --password options",
  'PASSWORD=os.environ["DB_1"] DB_PASS=$DB_PASS_2',
  "password: string; secret: Uint8Array;",
  "secret: Uint8Array\n",
  "docker run -u 1000:staff2000 image",
  "pip install task-management-system-for-teams",
  `commit ${hex(40)}`,
  `data:image/png;base64,${noise(50)}/AIza${noise(35)}`,
])("%s stays", (text) => expect(redactSecrets(text)).toEqual({ value: text, secrets: [] }));

test("one secret has one stand-in, in keys and bare repeats too, and the value is not changed", () => {
  const bare = noise(24);
  const row = { said: [`It is ${bare}.`, GITHUB], settings: new Map([[GITHUB, { password: bare }]]), clean: { a: 1 } };
  const before = structuredClone(row);
  const { value, secrets } = redactSecrets(row);
  const [github, other] = secrets.map(({ standIn }) => standIn);
  expect(value).toEqual({
    ...row,
    said: [`It is ${other}.`, github],
    settings: new Map([[github, { password: other }]]),
  });
  expect([github === other, value.clean === row.clean, redactSecrets(GITHUB).value]).toEqual([false, true, github]);
  expect(row).toEqual(before);
});

test("a key never stays, whatever text is around it", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.string({ unit: "grapheme" }), (before, after) => {
      expect(redactSecrets(`${before} ${GITHUB} ${after}`).value).not.toContain(GITHUB.slice(4, 20));
    }),
  );
});

test("a log's credentials are replaced and counted, unless that is turned off", () => {
  const call = { tool_call_id: "1", function_name: "run", arguments: { command: `echo ${GITHUB}` } };
  const steps = [
    { source: "user", message: GITHUB },
    { source: "agent", message: "", reasoning_content: GITHUB, tool_calls: [call] },
  ];
  const agent = { tool_definitions: [{ name: "run", description: GITHUB }] };
  const log = [{ schema_version: "ATIF-v1.7", agent, steps, notes: GITHUB }];
  expect(JSON.stringify(read(log))).not.toContain("ghp_");
  expect(read(log).counts.secret).toBe(1);
  expect(read(log, { redact: false }).rows[0].value.messages[0].content).toBe(GITHUB);
});

test("a password of letters is replaced under its name, and stays where it may be a word", () => {
  const { value } = redactSecrets([{ password: "postgres" }, { password: "string" }, "Start postgres"]);
  expect(value).toEqual([{ password: expect.stringMatching(/^REDACTED_/) }, { password: "string" }, "Start postgres"]);
});

test("a password under its name in a call's arguments is replaced, and its repeats too", () => {
  const { value } = redactSecrets([{ db_password: "Tide2table!" }, "I used Tide2table! there"]);
  expect(JSON.stringify(value)).not.toContain("Tide2");
});
