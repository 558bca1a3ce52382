// Where a long row is cut into several. A row that starts inside a word or an entity would teach a false start.

/** How well a row can start at a token. */
export function cutQuality(startsWord: boolean, tag: string | undefined): number {
  return (startsWord ? 1 : 0) + (/^[IEL]-/.test(tag ?? "") ? 0 : 1);
}

/** The stretches of at most `room` tokens. Each ends at the last of the best places in its second half. */
export function cutRows(length: number, room: number, qualityAt: (token: number) => number): [number, number][] {
  const stretches: [number, number][] = [];
  let start = 0;
  while (length - start > room) {
    let end = start + room;
    for (let at = end - 1; at >= start + Math.ceil(room / 2); at--) if (qualityAt(at) > qualityAt(end)) end = at;
    stretches.push([start, end]);
    start = end;
  }
  return [...stretches, [start, length]];
}
