import { KliqueError } from '../../errors.ts';
import { restoreState } from '../../store/state-file.ts';
import { createBranch } from '../../system/git/refs/refs.ts';
import { listSavedWork, type SavedWork } from '../../system/git/refs/saved.ts';
import { shortId } from '../../text/words.ts';
import type { Context } from '../context.ts';
import type { Project } from '../project.ts';
import { stopEngine } from './runs.ts';

export function savedWork(project: Project): Promise<SavedWork[]> {
  return listSavedWork(project.git);
}

/** Puts saved work on a new branch. The person's checkout stays as it is. */
export async function recoverWork(project: Project, id: string, name: string | undefined) {
  const isMeant = ({ ref, commit }: SavedWork) => ref === id || (id.length >= 4 && commit.startsWith(id));
  const saved = (await savedWork(project)).find(isMeant);
  if (!saved) throw new KliqueError(`No saved work has the id ${id}.`, 'klique recover lists what there is.');
  const branch = name ?? `klique/recovered-${shortId(saved.commit)}`;
  if ((await project.git.resolve(`refs/heads/${branch}`)) !== saved.commit) {
    await createBranch(project.git, branch, saved.commit);
  }
  return { branch, saved };
}

/** Puts the last good state back, and returns where the damaged file went. */
export async function recoverState(context: Context): Promise<string | null> {
  const aside = restoreState(context.home);
  await stopEngine(context);
  return aside;
}
