export { loadReader, type Reader, type ReaderOptions } from "./load-reader.js";
