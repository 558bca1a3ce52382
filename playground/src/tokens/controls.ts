// A control for each option that the jobs declare, so a new option appears here with no edit of the page.
import { checksWaivedBy, hyphenate, LOADING_OPTIONS, type Option, PREVIEW_OPTIONS, type Typed } from "@x/pipeline/web";

export type Job = keyof typeof PREVIEW_OPTIONS;
/** What takes options: a job, or the loading of the model. */
export type Step = Job | "loading";

/** What the fields hold, by their controls' ids. A switch is `on` or `off`. One that is left as it was has no entry. */
export type Settings = Readonly<Record<string, string>>;

export interface Control {
  /** The option's name, unless another job has a different option of that name. */
  readonly id: string;
  readonly name: string;
  readonly declared: Option;
  readonly steps: Step[];
}

export const CONTROLS: readonly Control[] = listControls();

function listControls(): Control[] {
  const controls: Control[] = [];
  for (const [step, table] of Object.entries({ loading: LOADING_OPTIONS, ...PREVIEW_OPTIONS })) {
    for (const [name, declared] of Object.entries(table).filter(([, { form }]) => form)) {
      const id = controls.some((each) => each.id === name) ? `${step}-${name}` : name;
      const shared = controls.find((each) => each.declared === declared);
      if (shared) shared.steps.push(step as Step);
      else controls.push({ id, name, declared, steps: [step as Step] });
    }
  }
  return controls;
}

export function controlsOf(step: Step): Control[] {
  return CONTROLS.filter(({ steps }) => steps.includes(step));
}

/** `maxLength` becomes `Max length`. */
export function inWords(name: string): string {
  return name[0].toUpperCase() + hyphenate(name).slice(1).replaceAll("-", " ");
}

/** Whether the flag is given once for each line of the field. */
export function isRepeated({ declared: { form } }: Control): boolean {
  return form === "list" || form === "pairs";
}

export function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** The settings of one step, as they would be typed in a terminal. Both the page's work and its command start from these. */
export function typedFor(step: Step, settings: Settings): Typed {
  const given = controlsOf(step).filter(({ id }) => id in settings);
  return Object.fromEntries(
    given.map((control) => {
      const text = settings[control.id];
      if (control.declared.form === "switch") return [control.name, text === "on"];
      return [control.name, isRepeated(control) ? linesOf(text) : [text]];
    }),
  );
}

/** The settings for the audit of what `chat` made. It passes over what they ask for on purpose. */
export function settingsAfterChat(settings: Settings): Settings {
  const { train, overflow, splitTurns } = settings;
  const waived = checksWaivedBy({ train, overflow, splitTurns: splitTurns !== "off" });
  if (waived.length === 0) return settings;
  return { ...settings, "audit-ignore": `${settings["audit-ignore"] ?? ""}\n${waived.join(",")}` };
}
