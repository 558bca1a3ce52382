import { run, setUp } from "./set-up.js";

setUp();
run("pnpm --filter @x/playground dev");
