export { findCopies, fingerprint } from "./copies.js";
export { CurateError } from "./curate-error.js";
export { findNearCopies, minHash, type NearCopy, type NearCopyOptions, shingles } from "./near-copies.js";
export { createOverlapFinder, type OverlapFinder, type OverlapOptions } from "./overlap.js";
export { applyWeight, type Seed, shuffle } from "./sampling.js";
export { chooseValidation, type ValidationOptions } from "./validation.js";
