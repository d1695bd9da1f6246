import { NO_PLAN_FOUND } from '../client/views/index.ts';

/** What a key would do now, or why it cannot. `hint` puts it in the footer. */
export type Offer = { act(): unknown; hint?: string } | { why: string };

export const NO_PLAN = { why: NO_PLAN_FOUND };
export const NOTHING_TO_RUN = { why: 'No task is left to run.' };
