export { findCopies, fingerprint } from "./copies.js";
export { CurateError } from "./curate-error.js";
export { findNearCopies, minHash, type NearCopy, type NearCopyOptions } from "./near-copies.js";
export { createOverlapFinder, type OverlapFinder } from "./overlap.js";
export { applyBudget, applyWeight, findBest, type Seed, shuffle } from "./sampling.js";
export { type RowText, shingles, type Turn } from "./shingles.js";
export { chooseValidation, promptKeys, type ValidationOptions } from "./validation.js";
