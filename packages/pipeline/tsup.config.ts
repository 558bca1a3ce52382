import type { Options } from "tsup";
import { libraryBuild } from "../../tsup.base.js";

// Both copies of the package start the ESM worker. The shim tells the CommonJS copy where it is.
const build: Options = { ...libraryBuild("index", "web", "worker"), shims: true };

export default build;
