import { run, setUp } from "./set-up.js";

setUp();
run(`pnpm --filter @x/playground ${process.argv[2] === "build" ? "build:site" : "dev"}`);
