#!/usr/bin/env node
import { COMMANDS } from "./commands/index.js";
import { exitOnError } from "./frame/errors.js";
import { createProgram } from "./frame/program.js";

process.stdout.on("error", exitOnError);
// A closed standard error costs only the messages, so the run goes on.
process.stderr.on("error", () => {});
createProgram(COMMANDS).parseAsync().catch(exitOnError);
