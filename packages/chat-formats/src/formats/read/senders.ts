import { type JsonValue, option, phrase } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import { describe } from "../describe.js";
import { readText } from "./cells.js";
import { plainName } from "./fields.js";
import type { Reading, Sender } from "./reading.js";

const NAMES: Readonly<Record<Sender, readonly string[]>> = {
  system: ["system", "developer"],
  user: ["user", "human", "prompter"],
  assistant: [
    "assistant",
    "gpt",
    "chatgpt",
    "chat_gpt",
    "bing",
    "bard",
    "claude",
    "model",
    "bot",
    "chatbot",
    "chat_bot",
    "ai",
  ],
  tool: [
    "tool",
    "observation",
    "observations",
    "function",
    "function_response",
    "tool_response",
    "tool_result",
    "ipython",
  ],
  function_call: ["function_call", "tool_call"],
};

export const SENDERS = Object.keys(NAMES) as readonly Sender[];

const SENDER_BY_NAME: ReadonlyMap<string, Sender> = new Map(
  SENDERS.flatMap((sender) => NAMES[sender].map((name) => [name, sender] as const)),
);

export function knownSender(name: string): Sender | undefined {
  return SENDER_BY_NAME.get(plainName(name));
}

/** The sender that a name stands for, by the user's own names first. */
export function findSender(name: string, { settings }: Reading): Sender | undefined {
  const plain = plainName(name);
  return settings.roles?.get(plain) ?? SENDER_BY_NAME.get(plain);
}

/** Whether the user leaves this role's turns out. If so, that is noted. */
export function isDropped(name: JsonValue | undefined, reading: Reading): boolean {
  const { droppedNames } = reading.settings;
  return typeof name === "string" && droppedNames?.has(plainName(name)) === true && noteDropped(name, reading);
}

export function noteDropped(role: string, reading: Reading): true {
  reading.note("dropped-role", phrase`turns of the role ${describe(role)} were left out, as asked`, role);
  return true;
}

export function readSender(value: JsonValue | undefined, what: string, reading: Reading): Sender {
  const name = typeof value === "string" ? value : readText(value, `the role of ${what}`);
  const sender = findSender(name, reading);
  if (!sender) {
    const remedy = phrase`Map it to one of ${SENDERS.join(", ")}, as in ${option("roles", { [name]: "assistant" })}, or leave it out with ${option("roles", { [name]: "drop" })}`;
    throw new ChatError("unknown-role", phrase`${what} has the unknown role ${describe(value)}. ${remedy}`);
  }
  if (sender === "system" && plainName(name) === "developer" && !reading.settings.roles?.has("developer")) {
    reading.note("developer-role", 'the role "developer" became "system"');
  }
  return sender;
}
