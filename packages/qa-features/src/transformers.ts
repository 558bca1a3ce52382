export { loadReader, type Reader, type ReaderOptions } from "./models/load-reader.js";
