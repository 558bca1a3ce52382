/** Opens the pattern in a PraX model's text. */
export const PROGRAM_TOKEN = "<extra_id_124>";

/** Opens the examples in a PraX model's text. */
export const EXAMPLES_TOKEN = "<extra_id_123>";

/** Opens the true pattern in a PraX model's text. */
export const TRUE_PROGRAM_TOKEN = "<extra_id_122>";

/** The extra ids below the three tokens are left to number the examples. */
export const MAX_INDEXED_EXAMPLES = 122;
