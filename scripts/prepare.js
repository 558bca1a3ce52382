// Installing from a git URL packs the root package, whose command is a bundle.
import { ROOT } from "./set-up.js";

// pnpm runs this too, in a checkout, where the packages are built as they are.
if (!process.env.npm_config_user_agent?.startsWith("pnpm")) {
  const { bundleCommand } = await import("./bundle-command.js");
  await bundleCommand(ROOT, { packages: "external" });
}
