#!/usr/bin/env node
import { createProgram } from "./program.js";
import { exitOnError } from "./text/errors.js";

process.stdout.on("error", exitOnError);
// A closed standard error costs only the messages, so the run goes on.
process.stderr.on("error", () => {});
createProgram().parseAsync().catch(exitOnError);
