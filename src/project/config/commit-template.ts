import * as z from 'zod';
import { PLACEHOLDERS, unknownPlaceholders } from '../../text/commit-template.ts';

const KNOWN = PLACEHOLDERS.join(', ');

export const commitTemplate = z
  .string()
  .trim()
  .min(1)
  .superRefine((template, context) => {
    for (const name of new Set(unknownPlaceholders(template)))
      context.addIssue({ code: 'custom', message: `${name} is not a placeholder. These are: ${KNOWN}` });
  })
  .describe(`The commit message of a task that has none in the plan. It may hold ${KNOWN}.`);
