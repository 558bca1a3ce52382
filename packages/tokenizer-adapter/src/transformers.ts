export { type BridgeOptions, fromTransformers, type TransformersTokenizer } from "./transformers/from-transformers.js";
export { type ModelTensors, toTensors } from "./transformers/to-tensors.js";
