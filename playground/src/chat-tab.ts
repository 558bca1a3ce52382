import {
  type ChatEncoder,
  type ChatEncoderOptions,
  type Conversation,
  createChatEncoder,
  parseJson,
  readConversation,
} from "@x/chat-formats";
import { viewRow, viewsToHtml } from "@x/label-debug";
import { createTokenizer, type Tokenizer, type TokenizerFiles } from "@x/tokenizer-adapter";
import { element, messageOf } from "./element.js";

const EXAMPLE_FILES: Record<string, string> = import.meta.glob("../../examples/tokenizer/*", {
  query: "?raw",
  import: "default",
  eager: true,
});

const EXAMPLE_ROW = {
  messages: [
    { role: "system", content: "You answer in one sentence." },
    { role: "user", content: "Why is the sky blue?" },
    { role: "assistant", content: "Air scatters blue light more than red light." },
  ],
};

function encode(encoder: ChatEncoder, conversation: Conversation): { rows: object[]; warnings: readonly string[] } {
  if (conversation.preference) {
    const { samples, warnings } = encoder.encodePreference(conversation);
    return {
      rows: samples.map((pair) => ({
        prompt_ids: pair.promptIds,
        chosen_ids: pair.chosenIds,
        rejected_ids: pair.rejectedIds,
      })),
      warnings,
    };
  }
  if (conversation.label !== undefined) {
    const { samples, warnings } = encoder.encodeKto(conversation);
    return {
      rows: samples.map((sample) => ({ prompt_ids: sample.promptIds, completion_ids: sample.completionIds })),
      warnings,
    };
  }
  const { samples, warnings } = encoder.encode(conversation);
  return { rows: samples.map(({ ids, labels }) => ({ input_ids: ids, labels })), warnings };
}

export function startChatTab(): void {
  const input = element<HTMLTextAreaElement>("conversation");
  const picker = element<HTMLInputElement>("files");
  const train = element<HTMLSelectElement>("train");
  let tokenizer: Tokenizer;
  let encoder: ChatEncoder | undefined;

  function show(html: string, notes: readonly string[]): void {
    element("tokens").innerHTML = html;
    element("chat-notes").textContent = notes.join("\n");
  }

  function update(): void {
    try {
      const template = tokenizer.config.chatTemplates.default === undefined ? "chatml" : undefined;
      encoder ??= createChatEncoder(tokenizer, { template, train: train.value as ChatEncoderOptions["train"] });
      const conversation = readConversation(parseJson(input.value));
      const { rows, warnings } = encode(encoder, conversation);
      const fallback = template ? ["The tokenizer has no chat template, so this is ChatML."] : [];
      const html = viewsToHtml(rows.map((row) => ({ title: "Sample", ...viewRow(tokenizer, row) })));
      show(html, [...fallback, ...tokenizer.warnings, ...(conversation.warnings ?? []), ...warnings]);
    } catch (error) {
      show("", [messageOf(error)]);
    }
  }

  function use(files: TokenizerFiles, name: string): void {
    try {
      tokenizer = createTokenizer(files);
    } catch (error) {
      show("", [messageOf(error)]);
      return;
    }
    element("tokenizer-name").textContent = `In use: ${name}, of ${tokenizer.vocabSize.toLocaleString("en")} tokens.`;
    encoder = undefined;
    update();
  }

  function useExample(): void {
    picker.value = "";
    use(
      Object.fromEntries(Object.entries(EXAMPLE_FILES).map(([path, text]) => [path.split("/").at(-1), text])),
      "the example tokenizer",
    );
  }

  picker.addEventListener("change", async () => {
    const files = await Promise.all(
      Array.from(picker.files ?? [], async (file) => [file.name, await file.arrayBuffer()]),
    );
    use(Object.fromEntries(files), "your tokenizer");
  });
  train.addEventListener("change", () => {
    encoder = undefined;
    update();
  });
  element("use-example").addEventListener("click", useExample);
  input.addEventListener("input", update);
  input.value = JSON.stringify(EXAMPLE_ROW, null, 2);
  useExample();
}
