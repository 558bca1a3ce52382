import type * as Flechette from "@uwdata/flechette";

/** The package's own entry is CommonJS, which takes Node 100 ms to scan for its exports. */
export function loadArrowLibrary(): Promise<typeof Flechette> {
  // @ts-expect-error The ES module has no declarations of its own.
  return import("@uwdata/flechette/dist/flechette.mjs");
}
