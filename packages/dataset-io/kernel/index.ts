// The writers' loops over every token, in AssemblyScript. `src/write/kernel.ts` lays out the memory.
//
// Lists are of 32-bit integers. A function that writes bytes at `out` returns their end, and may spoil a few more.
export { widenBytes } from "./bits";
export { writeDeltas } from "./deltas";
export { FREE, replaceByIndices } from "./dictionary";
export { spellList, spellPairs } from "./digits";
export { writeHybrid, writeMask } from "./hybrid";
export { listNestedLevels, writeDefinitions, writeRepetitions } from "./levels";
