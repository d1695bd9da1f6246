/** Tells the extension what to deny: `task` pushing and steering, `review` all but reading and reporting, `none` nothing. */
export const RULES_VARIABLE = 'KLIQUE_PI_RULES';

export const READING_TOOLS = ['read', 'grep', 'find', 'ls'];
