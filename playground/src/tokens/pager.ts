// Which row is shown. The row that the user asked for is kept even while a half-typed setting leaves fewer rows.
import { element } from "../dom.js";
import type { Spot } from "./messages.js";

export class Pager {
  /** Whether the user has chosen a row of this file. */
  hasMoved = false;
  private wanted: Spot = { row: 0 };
  private lastRow = Number.POSITIVE_INFINITY;
  private readonly field = element<HTMLInputElement>("row-number");

  constructor(private readonly onMove: () => void) {
    this.field.addEventListener("input", () => this.field.value !== "" && this.goTo({ row: this.field.valueAsNumber }));
    element("previous-row").addEventListener("click", () => this.goTo({ row: this.spot.row - 1 }));
    element("next-row").addEventListener("click", () => this.goTo({ row: this.spot.row + 1 }));
  }

  get spot(): Spot {
    return this.wanted.row > this.lastRow ? { row: this.lastRow } : this.wanted;
  }

  goTo(spot: Spot): void {
    this.wanted = { ...spot, row: Math.max(0, Math.min(this.lastRow, Math.trunc(spot.row) || 0)) };
    this.hasMoved = true;
    this.draw();
    this.onMove();
  }

  reset(): void {
    [this.wanted, this.hasMoved] = [{ row: 0 }, false];
  }

  /** The number of rows is unknown until all are read. */
  setRows(count = Number.POSITIVE_INFINITY): void {
    const { row } = this.spot;
    this.lastRow = Math.max(0, count - 1);
    this.draw();
    if (this.spot.row < row) this.onMove();
  }

  private draw(): void {
    const { lastRow, field } = this;
    const { row } = this.spot;
    if (field.valueAsNumber !== row) field.value = String(row);
    element("last-row").textContent = Number.isFinite(lastRow) ? `of 0–${lastRow.toLocaleString("en")}` : "";
    element<HTMLButtonElement>("previous-row").disabled = row === 0;
    element<HTMLButtonElement>("next-row").disabled = row >= lastRow;
  }
}
