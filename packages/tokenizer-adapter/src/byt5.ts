export { type ByT5Options, createByT5Tokenizer } from "./byt5/create-byt5-tokenizer.js";
