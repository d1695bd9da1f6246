import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import type { Method } from '../../protocol/methods.ts';
import { DraftFolder } from '../../store/drafts.ts';
import { callerSchema, tagsOf } from '../../system/processes/caller.ts';
import type { Runs } from '../loop/runs.ts';

/** These change nothing. */
const OPEN_TO_ALL: readonly Method[] = ['hello', 'preview', 'survey'];

// A klique of an earlier version does not say who it is, and may still ask this engine to make way.
const paramsSchema = z.object({ caller: callerSchema.optional() });

/** Only the person steers. An ad-hoc instance's agent acts on their word, so it counts as them. */
export async function requirePerson(runs: Runs, method: Method, params: unknown): Promise<void> {
  const { caller } = paramsSchema.parse(params);
  const tags = caller ? await tagsOf(caller) : [];
  if (tags.length === 0) return;
  const all = runs.stored.list();
  const own = [...all.map(({ id }) => id), ...DraftFolder.all(runs.home).map(({ key }) => key)];
  const refusal = refusalOf(method, tags, own);
  if (!refusal) return;
  const text = `An agent, a check or a hook of this run tried to steer klique (${method}), and was refused.`;
  for (const { plan } of all.filter(({ id, mode }) => tags.includes(id) && mode !== 'finished'))
    runs.note(plan, text, true);
  throw refusal;
}

/** `own` are the tags of this engine's runs and planners. A check may well drive another klique, with its own home. */
export function refusalOf(method: Method, tags: readonly string[], own: readonly string[]): KliqueError | null {
  if (OPEN_TO_ALL.includes(method) || !tags.some((tag) => own.includes(tag))) return null;
  return new KliqueError(
    'Only the person steers klique, and this command comes from an agent, a check or a hook that klique started.',
    "If you cannot go on, say so, and the person is asked: klique report blocked --issue 'what you need'",
    1,
  );
}
