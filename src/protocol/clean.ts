import * as z from 'zod';

const days = z.number().min(0);

/** What one `klique clean` looks at. */
export const scopeSchema = z.object({
  /** Null means every repository. */
  repo: z.string().nullable(),
  /** The folder that the person is in, which is not pulled from under them. */
  cwd: z.string(),
  /** Only the runs whose checkout is gone are looked at, and those go whether or not they are finished. */
  is_gone: z.boolean().default(false),
  run_days: days,
  /** Null keeps all saved work. */
  saved_days: days.nullable(),
  env: z.record(z.string(), z.string()),
});
export type Scope = z.infer<typeof scopeSchema>;

/** One thing that takes up disk space. These are the items of `klique clean --json`. */
export const cleanItemSchema = z.object({
  kind: z.enum(['worktree', 'instance', 'pin', 'run', 'saved', 'far']),
  /** A folder's path or a ref's name. */
  name: z.string(),
  repo: z.string().nullable(),
  /** The name that people know it by: its branch, its plan or its title. */
  label: z.string(),
  bytes: z.number(),
  /** Why it is not removed. Null when it can go. */
  stays: z.string().nullable(),
  /** What goes with it, or is saved first. */
  notes: z.array(z.string()),
  /** The files and folders that git ignores, which nothing saves. */
  ignored: z.array(z.string()),
});
export type CleanItem = z.infer<typeof cleanItemSchema>;
