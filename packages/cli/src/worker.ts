import { COMMANDS } from "./commands/index.js";
import { serveBatches } from "./frame/serve-batches.js";

serveBatches(COMMANDS);
