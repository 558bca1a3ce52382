import type { RowPlace } from "@x/dataset-io";
import type { RowContext } from "./job.js";
import { addCount, addOccurrence, type Tally } from "./tally.js";

/** Holds what a job says about one row until the row is known to be good. */
export class RowNotes implements RowContext {
  readonly place: RowPlace;
  private readonly counts: [string, number][] = [];
  private readonly warnings: string[] = [];
  private dropReason = "it gives no output";

  constructor(place: RowPlace) {
    this.place = place;
  }

  readonly count = (name: string, amount = 1): void => {
    this.counts.push([name, amount]);
  };

  readonly warn = (message: string): void => {
    if (!this.warnings.includes(message)) this.warnings.push(message);
  };

  readonly drop = (reason: string): [] => {
    this.dropReason = reason;
    return [];
  };

  addTo(tally: Tally, isKept: boolean): void {
    if (isKept) tally.kept++;
    else addOccurrence(tally.dropped, this.dropReason, this.place);
    for (const [name, amount] of this.counts) addCount(tally, name, amount);
    for (const message of this.warnings) addOccurrence(tally.warnings, message, this.place);
  }
}
