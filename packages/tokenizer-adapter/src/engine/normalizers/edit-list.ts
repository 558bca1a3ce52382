import { withRoom } from "@x/contracts";
import type { AlignedText } from "../text/aligned-text.js";

/**
 * New characters, each with Rust's account of it: 1 if it is inserted, 0 if it stands for the next old character, and
 * -n if n more old characters go with it. Offsets follow this count and not the true source, as they do in Python.
 */
export class EditList {
  points: Int32Array = new Int32Array(1024);
  changes: Int32Array = new Int32Array(1024);
  length = 0;

  add(point: number, change: number): void {
    if (this.length === this.points.length) {
      this.points = withRoom(this.points, this.length + 1);
      this.changes = withRoom(this.changes, this.length + 1);
    }
    this.points[this.length] = point;
    this.changes[this.length++] = change;
  }

  /** Adds the characters to `output`, as what became of `source` from unit `from` on. */
  applyTo(source: AlignedText, from: number, output: AlignedText): AlignedText {
    const { points, changes, length } = this;
    const { units, starts, ends } = source;
    let start = 0;
    let end = 0;
    for (let index = 0, at = from; index < length; index++) {
      let pointStart = start;
      let pointEnd = end;
      for (let taken = 0; taken <= -changes[index]; taken++) {
        start = starts[at];
        at += (units[at] & 0xfc00) === 0xd800 ? 2 : 1;
        end = ends[at - 1];
        if (taken > 0) continue;
        pointStart = start;
        pointEnd = end;
      }
      output.addPoint(points[index], pointStart, pointEnd);
    }
    return output;
  }
}
