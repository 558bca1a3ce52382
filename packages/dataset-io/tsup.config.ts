import { kernelDefinition } from "../../scripts/compile-kernel.js";
import { libraryBuild } from "../../tsup.base.js";

export default { ...libraryBuild("index", "web"), define: await kernelDefinition(["dataset-io"]) };
