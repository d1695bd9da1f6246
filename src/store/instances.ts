import * as z from 'zod';
import { readStored, writeAtomic } from '../system/files.ts';
import { oneLine } from '../text/printable.ts';
import { maybeText } from '../workflow/state/common.ts';
import { sandboxSchema } from '../workflow/state/sandbox.ts';
import { channelsSchema } from '../workflow/state/settings.ts';
import { agentSpec } from '../workflow/state.ts';
import type { Home } from './home.ts';

const ACTIVITY_FILE = 'engine/activity.json';

/** An ad-hoc instance, as state.json keeps it. */
export const instanceSchema = z.object({
  id: z.string(),
  repo: z.string(),
  title: z.string(),
  branch: z.string(),
  /** The one that klique made. The agent may since have switched to one of the person's. */
  own_branch: maybeText.default(null),
  base: z.object({ name: z.string(), commit: z.string() }),
  worktree: z.string(),
  agent: agentSpec,
  autoyes: z.boolean(),
  /** As they were shown when it was made. A later config changes neither. */
  setup: z.array(z.string()),
  notify: channelsSchema,
  timeout_seconds: z.number(),
  sandbox: sandboxSchema.nullable().default(null),
  paused: z.boolean(),
  /** How often its agent has been started. Each start has a folder. */
  launches: z.int(),
  /** The conversation to resume. */
  session: maybeText,
  /** Why its agent could not be started. */
  error: maybeText,
  /** A command may open one and print no URL. */
  has_pr: z.boolean().default(false),
  pr_url: maybeText,
});
export type Instance = z.infer<typeof instanceSchema>;

const activitySchema = z.object({
  status: z.enum(['running', 'ready', 'needs you', 'exited']),
  detail: maybeText,
  /** It needs the person because its turn broke off, and not for a dialog. */
  failed: z.boolean().optional(),
  /** What klique is doing to it, such as "setting up". */
  busy: maybeText,
  /** Its session vanished under it, and a client's environment can bring it back. */
  lost: z.boolean(),
  added: z.int(),
  removed: z.int(),
});

/** What the engine last saw of an instance. It changes too often for state.json, and losing it costs nothing. */
export type Activity = z.infer<typeof activitySchema>;

export function readActivities(home: Home): Map<string, Activity> {
  return new Map(Object.entries(readStored(home.path(ACTIVITY_FILE), z.record(z.string(), activitySchema)) ?? {}));
}

export function writeActivities(home: Home, activities: ReadonlyMap<string, Activity>): void {
  writeAtomic(home.path(ACTIVITY_FILE), JSON.stringify(Object.fromEntries(activities)));
}

export function launchFolder(home: Home, { id, launches }: Instance): string {
  return home.instance(id, `launch-${launches}`);
}

export function promptPath(home: Home, { id }: Instance): string {
  return home.instance(id, 'prompt.md');
}

/** The repository's instance with this title, or else with this id. */
export function instanceCalled(all: readonly Instance[], repo: string, name: string): Instance | undefined {
  const own = all.filter((instance) => instance.repo === repo);
  return own.find(({ title }) => title === oneLine(name)) ?? own.find(({ id }) => id === name);
}
