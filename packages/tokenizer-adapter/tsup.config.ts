import { libraryBuild } from "../../tsup.base.js";

export default libraryBuild("index", "node", "byt5", "transformers");
