import fc from "fast-check";

// A fixed seed keeps runs repeatable; set PROPERTY_SEED to explore other inputs.
fc.configureGlobal({ seed: Number(process.env.PROPERTY_SEED ?? 1) });
