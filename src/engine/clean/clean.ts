import { messageOf } from '../../errors.ts';
import type { CleanItem, Scope } from '../../protocol/clean.ts';
import type { Params } from '../../protocol/methods.ts';
import { oneLine } from '../../text/printable.ts';
import { farRuns, goneFarRuns } from './far-runs.ts';
import { goneRuns } from './gone-runs.ts';
import { pins, savedWork } from './refs.ts';
import { runFolders } from './run-folders.ts';
import { type Candidate, type Storage, Sweep } from './sweep.ts';
import { unusedPlans } from './unused-plans.ts';
import { instanceFolders, worktrees } from './worktrees.ts';

// A worktree needs its pins, and a pin is known as this home's by its run's folder. So they go in this order.
const FINDERS: Record<CleanItem['kind'], (sweep: Sweep) => Promise<Candidate[]>> = {
  worktree: worktrees,
  instance: instanceFolders,
  pin: pins,
  run: async (sweep) => [...(await runFolders(sweep)), ...unusedPlans(sweep)],
  saved: savedWork,
  far: async (sweep) => farRuns(sweep.sites, sweep),
};

export async function survey(storage: Storage, scope: Scope): Promise<CleanItem[]> {
  const sweep = await Sweep.begin(storage, scope);
  const items: CleanItem[] = [];
  for (const find of scope.is_gone ? [() => gone(storage, sweep)] : Object.values(FINDERS)) {
    for (const candidate of await find(sweep)) {
      const item = await withFailure(candidate, async () => (await candidate.inspect()).facts);
      if (item.stays === null) sweep.going.add(item.name);
      items.push(item);
    }
  }
  return items;
}

/** The request only says which one. Whether it may go is decided anew, since the person may have taken long to agree. */
export async function clean(storage: Storage, { scope, item }: Params<'clean'>): Promise<CleanItem> {
  const sweep = await Sweep.begin(storage, scope);
  const candidates = scope.is_gone ? gone(storage, sweep) : await FINDERS[item.kind](sweep);
  const candidate = candidates.find(({ name, repo }) => name === item.name && repo === item.repo);
  if (!candidate) return { ...item, bytes: 0, notes: ['It had gone already.'], ignored: [] };
  return withFailure(candidate, async () => {
    const { facts, remove } = await candidate.inspect();
    return remove ? { ...facts, ...(await remove()) } : facts;
  });
}

function gone(storage: Storage, sweep: Sweep): Candidate[] {
  return [...goneRuns(storage, sweep), ...goneFarRuns(storage.sites, sweep)];
}

/** One broken worktree does not keep the others from being cleaned. */
async function withFailure({ kind, name, repo, label }: Candidate, look: () => Promise<Partial<CleanItem>>) {
  const item: CleanItem = { kind, name, repo, label, bytes: 0, stays: null, notes: [], ignored: [] };
  try {
    return { ...item, ...(await look()) };
  } catch (error) {
    return { ...item, stays: oneLine(messageOf(error)) };
  }
}
