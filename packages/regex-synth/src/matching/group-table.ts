import type { PatternReader } from "./pattern-reader.js";

const IDENTIFIER = /^[\p{XID_Start}_]\p{XID_Continue}*$/u;

/** Numbers the capturing groups of a pattern, and checks what refers to them. */
export class GroupTable {
  private readonly reader: PatternReader;
  private readonly numbers = new Map<string, number>();
  private readonly open = new Set<number>();
  private count = 0;
  private highestReference = 0;

  constructor(reader: PatternReader) {
    this.reader = reader;
  }

  /** Groups with the same name share one number. */
  enter(name?: string): number {
    if (name !== undefined && !IDENTIFIER.test(name))
      this.reader.invalid(`${JSON.stringify(name)} is not a group name`);
    const group = (name === undefined ? undefined : this.numbers.get(name)) ?? ++this.count;
    if (this.open.has(group)) this.reader.unsupported("a group inside another of the same name");
    if (name !== undefined) this.numbers.set(name, group);
    this.open.add(group);
    return group;
  }

  leave(group: number): void {
    this.open.delete(group);
  }

  refer(nameOrNumber: string): number {
    const group = /^0*[1-9]\d*$/.test(nameOrNumber) ? Number(nameOrNumber) : this.numbers.get(nameOrNumber);
    if (group === undefined) return this.reader.invalid(`no earlier group is named ${JSON.stringify(nameOrNumber)}`);
    if (this.open.has(group)) this.reader.invalid("a group refers to itself");
    this.highestReference = Math.max(this.highestReference, group);
    return group;
  }

  /** A number may refer to a later group, so numbers are checked at the end. */
  checkReferences(): void {
    if (this.highestReference > this.count) this.reader.invalid(`there is no group ${this.highestReference}`);
  }
}
