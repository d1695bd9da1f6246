/** Past these, a plan is refused. */
export const MAX_TASKS = 5000;
export const MAX_LANDMARKS = 100_000;

/** Past these, a plan is read in less detail and a warning says so. They bound the time that any text can take. */
export const MAX_READ_LINES = 150_000;
export const MAX_SHELL_LINES = 25_000;
export const MAX_TASK_LINES = 5000;
export const MAX_TASK_SHELL_LINES = 1000;
export const MAX_LINE_CHARS = 10_000;

export const SPLIT_IT = 'Split it into several plans.';
export const tooManyTasks = (count: number) => `${count} tasks, which is over the limit of 5,000`;
