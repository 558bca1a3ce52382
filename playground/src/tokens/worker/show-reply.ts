import { type JsonValue, PYTHON_LAYOUT, stringifyExactJson } from "@x/contracts";
import type { Row } from "@x/dataset-io/web";
import { previewParse } from "@x/pipeline/web";
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { ShownReply, ShownRow, Task } from "../messages.js";
import { errorNote, optionsOf } from "./open-task.js";

/** A message as `parse` writes it. */
interface WrittenMessage {
  readonly content?: string;
  readonly reasoning_content?: string;
  readonly tool_calls?: readonly { readonly function: { readonly name: string; readonly arguments: JsonValue } }[];
}

/** The message that the reply in the file's one row parses to. */
export async function showReply(tokenizer: Tokenizer, { file, settings }: Task): Promise<ShownRow> {
  try {
    let reply: ShownReply | undefined;
    const { rejected, dropped, notices } = await previewParse(tokenizer, file, optionsOf("parse", settings)).run({
      visit(row): void {
        reply ??= describeReply(row);
      },
    });
    const causes = [...rejected.slice(0, 1), ...dropped, ...notices];
    return {
      reply,
      notes: causes.map((cause) => ({ phrase: cause.phrase, isError: cause === rejected[0], job: "parse" })),
    };
  } catch (error) {
    return { notes: [errorNote(error, "parse")] };
  }
}

function describeReply({ message, finish_reason }: Row): ShownReply {
  const { content, reasoning_content: reasoning, tool_calls: calls = [] } = message as WrittenMessage;
  const spelt = (value: unknown): string => stringifyExactJson(value as JsonValue, PYTHON_LAYOUT);
  return {
    finishReason: String(finish_reason),
    reasoning,
    content,
    calls: calls.map((call) => ({ name: call.function.name, json: spelt(call.function.arguments) })),
    json: spelt({ message, finish_reason }),
  };
}
