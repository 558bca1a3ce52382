import { type JsonValue, phrase, stringifyExactJson, toPhrase } from "@x/contracts";
import { createAuditor, isTokenizedRow, type RowView, viewsToHtml } from "@x/label-debug";
import { phraseOf } from "../../wording.js";
import type { Note, ShownRow } from "../messages.js";
import type { Dataset } from "./dataset.js";
import type { Labeller } from "./labeller.js";

/** Each token is an element, and many more would stall the page. */
const MAX_TOKENS = 10_000;
const MAX_SOURCE_CHARACTERS = 4000;

/** A row's tokens, or the reason that it has none. */
export async function showRow(dataset: Dataset, labeller: Labeller, row: number): Promise<ShownRow> {
  let facts: Pick<ShownRow, "source" | "isTokenized"> = {};
  try {
    const entry = await dataset.rowAt(row);
    if (!entry)
      return {
        html: "",
        notes: [{ phrase: row === 0 ? toPhrase("There are no rows.") : phrase`There is no row ${row}.` }],
      };
    if ("problem" in entry) return { html: "", notes: [{ phrase: entry.problem, isError: true }] };
    const source = stringifyExactJson(entry.value as JsonValue, { separators: [", ", ": "] });
    facts = {
      source: source.length > MAX_SOURCE_CHARACTERS ? `${source.slice(0, MAX_SOURCE_CHARACTERS)}…` : source,
      isTokenized: isTokenizedRow(entry.value),
    };
    const { samples, notices } = labeller.label(entry.value);
    const auditor = createAuditor(labeller.tokenizer, labeller.auditOptions);
    const views = samples.map((sample, at) => ({
      title: samples.length > 1 ? `Row ${row}, sample ${at + 1}` : `Row ${row}`,
      ...auditor.view(sample),
    }));
    const { shown, isCut } = keepFirstTokens(views);
    const notes: Note[] = notices.map(({ phrase }) => ({ phrase }));
    if (isCut) notes.push({ phrase: phrase`Only the first ${MAX_TOKENS.toLocaleString("en")} tokens are shown.` });
    return { ...facts, notes, html: shown.length > 0 ? viewsToHtml(shown) : "" };
  } catch (error) {
    return { ...facts, html: "", notes: [{ phrase: phraseOf(error), isError: true }] };
  }
}

function keepFirstTokens(views: readonly RowView[]): { shown: RowView[]; isCut: boolean } {
  let room = MAX_TOKENS;
  const shown = views.map((view) => {
    const all = view.parts.flatMap(({ tokens }) => tokens);
    const parts = view.parts.flatMap((part) => {
      const tokens = part.tokens.slice(0, Math.max(0, room));
      room -= part.tokens.length;
      return tokens.length > 0 ? [{ ...part, tokens }] : [];
    });
    const trained = all.filter(({ kind }) => kind === "trained").length;
    return room >= 0 ? view : { ...view, parts, size: { tokens: all.length, trained } };
  });
  return { shown, isCut: room < 0 };
}
