import type { Command } from "commander";

/** The value of `addColorFlags`. */
export interface ColorFlags {
  readonly color?: boolean;
}

export function addColorFlags(command: Command): void {
  command
    .option("--color", "use colours (default: on a terminal, unless NO_COLOR is set)")
    .option("--no-color", "mark tokens with brackets instead");
}

export function usesColor({ color }: ColorFlags): boolean {
  return color ?? (!process.env.NO_COLOR && process.stdout.isTTY && process.stdout.hasColors());
}
