import { phrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";

interface TileGrid {
  readonly rows: number;
  readonly columns: number;
}

/** Models use a few dozen at most. */
const MAX_TILES = 1024;

/** Every grid with a number of tiles in this range: the smallest first, and of equal ones the narrowest. */
export function tileGrids(least: number, most: number): TileGrid[] {
  if (most > MAX_TILES) {
    throw new ChatError(
      "limit-exceeded",
      phrase`the model's processor has ${most} for max_patches, and the limit is ${MAX_TILES}`,
    );
  }
  const grids: TileGrid[] = [];
  for (let tiles = least; tiles <= most; tiles++) {
    for (let columns = 1; columns <= tiles; columns++) {
      if (tiles % columns === 0) grids.push({ rows: tiles / columns, columns });
    }
  }
  return grids;
}
