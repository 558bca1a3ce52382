export { type Consistency, consistent } from "./consistent.js";
