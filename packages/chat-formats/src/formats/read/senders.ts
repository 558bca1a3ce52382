import type { JsonValue } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import { describe } from "../describe.js";
import { readText } from "./cells.js";
import { plainName } from "./fields.js";
import type { Reading, Sender } from "./reading.js";

const NAMES: Readonly<Record<Sender, readonly string[]>> = {
  system: ["system", "developer"],
  user: ["user", "human", "prompter"],
  assistant: ["assistant", "gpt", "chatgpt", "bing", "bard", "claude", "model", "bot", "chatbot", "ai"],
  tool: ["tool", "observation", "function", "function_response", "tool_response", "tool_result", "ipython"],
  function_call: ["function_call", "tool_call"],
};

export const SENDERS = Object.keys(NAMES) as readonly Sender[];

const SENDER_BY_NAME: ReadonlyMap<string, Sender> = new Map(
  SENDERS.flatMap((sender) => NAMES[sender].map((name) => [name, sender] as const)),
);

export function knownSender(name: string): Sender | undefined {
  return SENDER_BY_NAME.get(plainName(name));
}

export function readSender(value: JsonValue | undefined, what: string, { roles, warn }: Reading): Sender {
  const name = plainName(readText(value, `the role of ${what}`));
  const sender = roles?.get(name) ?? SENDER_BY_NAME.get(name);
  if (!sender) {
    const remedy = `Map it to one of ${SENDERS.join(", ")} with the roles option (--role)`;
    throw new ChatError("unknown-role", `${what} has the unknown role ${describe(value)}. ${remedy}`);
  }
  if (name === "developer" && !roles?.has(name)) warn('the role "developer" became "system"');
  return sender;
}
