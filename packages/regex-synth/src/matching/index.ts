export { type Consistency, consistent, isConsistent } from "./consistent.js";
