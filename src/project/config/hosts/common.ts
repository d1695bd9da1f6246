import * as z from 'zod';

/** It becomes part of plans' names, of questions' ids and of git refs. */
export const hostName = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,19}$/, { error: 'expected up to 20 small letters, digits and dashes, a letter first' });

/** The settings that every kind of host has. */
export const commonHostSettings = {
  env: z
    .array(z.string().regex(/^[A-Za-z_]\w*$/, { error: "expected a variable's name" }))
    .optional()
    .describe("The variables of your shell that this host's runs get."),
  files: z
    .array(z.string().min(1))
    .optional()
    .describe("Uncommitted or ignored files that this host's runs get, by their paths from the repository's root."),
};
