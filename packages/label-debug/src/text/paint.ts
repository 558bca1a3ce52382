import styles from "ansi-styles";

/** The terminal styles that this package uses. */
export type Style = "red" | "green" | "yellow" | "cyan" | "gray" | "bold" | "underline" | "inverse";

/** Styles text, or leaves it as it is where colour is off. */
export type Paint = (text: string, ...names: readonly Style[]) => string;

/** Each line is styled by itself, so that a pager or `grep` can show any one of them. */
export function createPaint(color: boolean): Paint {
  if (!color) return (text) => text;
  return (text, ...names) =>
    text.replace(/[^\n]+/g, (line) =>
      names.reduce((inner, name) => styles[name].open + inner + styles[name].close, line),
    );
}
