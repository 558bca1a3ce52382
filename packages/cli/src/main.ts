#!/usr/bin/env node
import { tuneV8 } from "@x/pipeline";
import { createProgram } from "./program.js";
import { exitOnError } from "./text/errors.js";

tuneV8();
process.stdout.on("error", exitOnError);
// A closed standard error costs only the messages, so the run goes on.
process.stderr.on("error", () => {});
createProgram().parseAsync().catch(exitOnError);
