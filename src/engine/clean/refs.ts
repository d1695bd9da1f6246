import { existsSync } from 'node:fs';
import type { Git } from '../../system/git/git.ts';
import { deleteRef, listRefs } from '../../system/git/refs/refs.ts';
import { HELD, listSavedWork, PINS, saveWork } from '../../system/git/refs/saved.ts';
import { commonFolderOf } from '../../system/git/worktrees/links.ts';
import { count, shortId } from '../../text/words.ts';
import { type Candidate, isOlderThan, type Sweep, type Verdict } from './sweep.ts';

/** The refs that keep a run's trees from `git gc`. Those of a run that still needs them are not even listed. */
export async function pins(sweep: Sweep): Promise<Candidate[]> {
  return perRepository(sweep, async (git) => {
    return (await listRefs(git, [PINS])).flatMap(({ ref: name, object: tree }): Candidate[] => {
      const id = ownerOf(name);
      // One that this home has no folder for may belong to a live run of another KLIQUE_HOME.
      if (!id || !existsSync(sweep.home.run(id)) || sweep.whyInUse(id) || sweep.keepsWorktreeOf(id)) return [];
      // If the state was lost, a task's snapshot may be the last copy of its work.
      const isWork = !sweep.entryOf(id) && !name.includes('/setup') && !name.includes(HELD);
      const remove = async () => {
        const request = { name: `${id}/pinned`, reason: 'The last snapshot of an unfinished task', tree, parents: [] };
        const commit = isWork && (await saveWork(git, request));
        await deleteRef(git, name, tree);
        return { notes: commit ? [`Its work is saved: klique recover ${commit}`] : [] };
      };
      return [{ kind: 'pin', name, repo: git.folder, label: name, inspect: async () => ({ facts: {}, remove }) }];
    });
  });
}

export async function savedWork(sweep: Sweep): Promise<Candidate[]> {
  const days = sweep.scope.saved_days;
  return perRepository(sweep, async (git) =>
    (await listSavedWork(git)).map(({ ref, commit, at, reason }) => ({
      kind: 'saved',
      name: ref,
      repo: git.folder,
      label: `${shortId(commit)} ${at.slice(0, 10)} ${reason}`,
      async inspect(): Promise<Verdict> {
        if (days === null) return { facts: { stays: 'only --saved-older-than removes saved work' } };
        const isRecent = !isOlderThan(days, Date.parse(at));
        const stays = sweep.whyInUse(ownerOf(ref)) ?? (isRecent && `it is less than ${count(days, 'day')} old`);
        if (stays) return { facts: { stays } };
        return {
          facts: { notes: ['This may be the only copy.'] },
          remove: () => deleteRef(git, ref, commit).then(() => ({ notes: [] })),
        };
      },
    })),
  );
}

/** The id of a run or an instance, as in refs/klique/trees/ID/t1. */
function ownerOf(ref: string): string {
  return ref.split('/')[3] ?? '';
}

async function perRepository(sweep: Sweep, find: (git: Git) => Promise<Candidate[]>): Promise<Candidate[]> {
  // Linked checkouts share their refs.
  const seen = new Set<string>();
  const all: Candidate[] = [];
  for (const git of sweep.repos().map((repo) => sweep.git(repo))) {
    const common = commonFolderOf(git.folder);
    if (!common || seen.has(common)) continue;
    seen.add(common);
    all.push(...(await find(git)));
  }
  return all;
}
