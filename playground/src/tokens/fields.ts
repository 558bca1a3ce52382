// The fields of the controls, and the hints in messages that lead to them.
import { type OptionMention, type OptionValue, spell } from "@x/contracts";
import { button, create, element } from "../dom.js";
import { ALL_CONTROLS, CONTROLS, type Control, controlFor, type Group, linesOf, type Settings } from "./controls.js";

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

function fieldOf({ name }: Control): Field {
  return element(`option-${name}`);
}

function createField({ name, kind, choices = [], example = "" }: Control): Field {
  const common = { id: `option-${name}`, name, autocomplete: "off", spellcheck: false } as const;
  if (kind === "choice") return create("select", common, ...choices.map((choice) => new Option(choice)));
  if (kind === "switch") return create("input", { ...common, type: "checkbox" });
  if (kind === "number") return create("input", { ...common, type: "number", min: "1" });
  if (kind === "secret") return create("input", { ...common, type: "password", placeholder: example });
  if (kind === "text") return create("input", { ...common, placeholder: example });
  return create("textarea", { ...common, rows: 2, placeholder: example });
}

/** A folded panel of fields. */
export function createPanel(title: string, ...groups: Group[]): HTMLElement {
  const controls: readonly Control[] = groups.flatMap((group): readonly Control[] => CONTROLS[group]);
  const labels = controls.map((control) =>
    create("label", { className: control.kind }, control.label, createField(control)),
  );
  return create("details", {}, create("summary", {}, title), create("div", { className: "fields" }, ...labels));
}

export function readSettings(): Settings {
  const entries = ALL_CONTROLS.map((control) => {
    const field = fieldOf(control);
    if (control.kind === "switch") return [control.name, (field as HTMLInputElement).checked ? "on" : ""];
    const isDefault = field.value.trim() === "" || field.value === control.choices?.[0];
    return [control.name, isDefault ? "" : field.value];
  });
  return Object.fromEntries(entries.filter(([, text]) => text !== ""));
}

export function writeSettings(settings: Settings): void {
  for (const control of ALL_CONTROLS) if (control.name in settings) write(control, settings[control.name]);
}

function write(control: Control, text: string): void {
  const field = fieldOf(control);
  if (control.kind === "switch") (field as HTMLInputElement).checked = text !== "false";
  else field.value = text;
  (field.closest("details") as HTMLDetailsElement).open = true;
}

/** An option that a message names, as a button that leads to its field and makes the change that is suggested. */
export function createHint(mention: OptionMention): Node | string {
  const control = controlFor(mention);
  if (!control) return spell({ parts: [mention], gist: "" });
  // A switch that turns an option off is set where the message gives that option as false.
  const value = /^no[A-Z]/.test(control.name) ? mention.value === false : mention.value;
  const suggested = value === undefined ? undefined : textOf(value);
  const field = fieldOf(control);
  const isSwitch = control.kind === "switch";
  const follow = (): void => {
    const kept = control.kind === "list" || control.kind === "pairs" ? linesOf(field.value) : [];
    const text = suggested === undefined ? field.value : [...new Set([...kept, suggested])].join("\n");
    write(control, text);
    field.focus();
    if (suggested !== undefined || isSwitch) field.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return button(suggested === undefined || isSwitch ? control.label : `${control.label}: ${suggested}`, follow, "hint");
}

function textOf(value: OptionValue): string {
  if (typeof value !== "object") return String(value);
  return Object.entries(value)
    .map((pair) => pair.join("="))
    .join("\n");
}
