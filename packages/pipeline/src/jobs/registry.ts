import type { AnyJob } from "../run/define-job.js";
import * as all from "./all.js";

/** Every job's function, in the order of their commands' names. Front ends are made from each one's `declaration`. */
export const JOBS: readonly AnyJob[] = (Object.values(all) as object[] as AnyJob[]).sort((first, second) =>
  first.declaration.name < second.declaration.name ? -1 : 1,
);
