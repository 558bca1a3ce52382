// The fields of the controls, and the hints in messages that lead to them.
import { type OptionMention, type OptionValue, spell } from "@x/contracts";
import { describeOption, jobOption, spellFlag } from "@x/pipeline/web";
import { button, create, element, fold } from "../dom.js";
import {
  CONTROLS,
  type Control,
  controlsOf,
  inWords,
  isRepeated,
  type Job,
  linesOf,
  type Settings,
} from "./controls.js";

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** These stay in view. The rest are folded under the headings that the command's help has for them. */
const USUAL = ["train", "reasoning", "maxLength", "overflow"];
/** These may have several lines, and are taken with their spaces. */
const LONG = ["template", "system", "prompt", "tools"];

const fieldOf = ({ id }: Control): Field => element(`option-${id}`);
const labelOf = (control: Control): HTMLElement => fieldOf(control).closest("label") as HTMLElement;
const isCheckbox = ({ declared }: Control): boolean => declared.form === "switch" && !declared.whenOff;

function createField(control: Control): Field {
  const { id, declared } = control;
  const common = { id: `option-${id}`, name: id, autocomplete: "off", spellcheck: false } as const;
  if (isCheckbox(control)) return create("input", { ...common, type: "checkbox" });
  const choices = declared.form === "switch" ? ["on", "off"] : declared.choices;
  if (choices) {
    const others = choices.filter((choice) => choice !== declared.default).map((choice) => new Option(choice, choice));
    return create("select", common, new Option(String(declared.default ?? "default"), ""), ...others);
  }
  if (LONG.includes(id)) return create("textarea", { ...common, rows: 2 });
  if (isRepeated(control)) return create("textarea", { ...common, rows: 2, placeholder: "one on each line" });
  return create("input", { ...common, autocapitalize: "off" });
}

function createLabel(control: Control): HTMLElement {
  const { id, name, declared } = control;
  const ofFile = declared.path ? ". Here, paste a file's text" : "";
  const help = describeOption(declared, ({ option }) => `“${inWords(option)}”`) + ofFile;
  const className = isCheckbox(control) ? "switch" : LONG.includes(id) ? "long" : "";
  const label = create("label", { className }, inWords(name), createField(control));
  if (USUAL.includes(id)) label.title = help;
  else label.append(create("small", {}, help));
  return label;
}

export function createFields(): void {
  const loading = controlsOf("loading");
  element("loading-controls").append(...loading.map(createLabel));
  const ofJobs = CONTROLS.filter((control) => !loading.includes(control));
  const headingOf = ({ id, declared, steps }: Control): string =>
    USUAL.includes(id) ? "" : (declared.heading ?? inWords(steps[0]));
  for (const heading of new Set(["", ...ofJobs.map(headingOf)])) {
    const labels = ofJobs.filter((control) => headingOf(control) === heading).map(createLabel);
    const fields = create("div", { className: "fields" }, ...labels);
    element("settings-card").append(heading ? fold(heading, fields) : fields);
  }
}

/** Hides the fields that would change nothing. The rows of `chat` are audited too. */
export function showFieldsOf(job: Job): void {
  const used = new Set([...controlsOf("loading"), ...controlsOf(job), ...(job === "chat" ? controlsOf("audit") : [])]);
  for (const control of CONTROLS) labelOf(control).hidden = !used.has(control);
  for (const panel of element("settings-card").querySelectorAll("details")) {
    panel.hidden = !panel.querySelector("label:not([hidden])");
  }
}

export function readSettings(): Settings {
  const entries = CONTROLS.map((control) => {
    const field = fieldOf(control);
    if (isCheckbox(control)) return [control.id, (field as HTMLInputElement).checked ? "on" : ""];
    return [control.id, LONG.includes(control.id) ? field.value : field.value.trim()];
  });
  return Object.fromEntries(entries.filter(([, text]) => text.trim() !== ""));
}

export function writeSettings(settings: Settings): void {
  for (const control of CONTROLS) if (control.id in settings) write(control, settings[control.id]);
}

function write(control: Control, text: string): void {
  const field = fieldOf(control);
  if (isCheckbox(control)) (field as HTMLInputElement).checked = text === "on";
  else field.value = text === control.declared.default ? "" : text;
  field.closest("details")?.setAttribute("open", "");
}

/** An option that a job's message names, as a button that leads to its field and makes the change that is suggested. */
export function createHint(mention: OptionMention, job?: Job): Node | string {
  const option = jobOption(mention.option);
  const control = [...(job ? controlsOf(job) : []), ...CONTROLS].find(({ name }) => name === option);
  if (!control) return spell({ parts: [{ ...mention, option }], gist: "" }, spellFlag);
  const value = mention.value ?? (isCheckbox(control) ? true : undefined);
  const suggested = value === undefined ? undefined : textOf(value);
  function follow(chosen: Control): void {
    const field = fieldOf(chosen);
    const kept = isRepeated(chosen) ? linesOf(field.value) : [];
    write(chosen, suggested === undefined ? field.value : [...new Set([...kept, suggested])].join("\n"));
    field.focus();
    if (suggested !== undefined) field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  const text = mention.value === undefined ? inWords(option) : `${inWords(option)}: ${suggested}`;
  return button(text, () => follow(control), "hint");
}

function textOf(value: OptionValue): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  if (typeof value !== "object") return String(value);
  return Object.entries(value)
    .map((pair) => pair.join("="))
    .join("\n");
}
