import { libraryBuild } from "../../tsup.base.js";
import { inlineSecretlint } from "./scripts/inline-secretlint.js";

export default { ...libraryBuild("index"), esbuildPlugins: [inlineSecretlint] };
