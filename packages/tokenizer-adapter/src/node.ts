export { type HubDataset, openHubDataset } from "./hub/open-dataset.js";
export { type InitOptions, initTokenizer, type LoadOptions, loadTokenizer } from "./node/load-tokenizer.js";
export { filesToSave, saveTokenizer } from "./node/save-tokenizer.js";
