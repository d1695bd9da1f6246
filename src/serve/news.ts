import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { SiteParams, SiteReply } from '../sites/methods.ts';
import { spentAttempts } from '../store/attempts.ts';
import { keptEvidence } from '../store/evidence.ts';
import { HistoryReader } from '../store/history.ts';
import type { Home } from '../store/home.ts';
import { StateFile } from '../store/state-file.ts';
import type { Git } from '../system/git/git.ts';
import { largeFilesFolder } from '../system/git/large-files.ts';
import { listRefs } from '../system/git/refs/refs.ts';
import { SAVED } from '../system/git/refs/saved.ts';
import type { Run } from '../workflow/state.ts';

/** All that a copy of the run needs for its status, its log and its summary. */
export async function readNews(
  home: Home,
  git: Git,
  { plan, known }: SiteParams<'news'>,
): Promise<SiteReply<'news'>['news']> {
  const stored = new StateFile(home);
  const run = stored.run(plan);
  if (!run) return 'no run';
  const stamp = createHash('sha256').update(JSON.stringify(run)).digest('hex');
  if (stamp === known?.stamp && run.mode !== 'finished') return 'none';
  const after = known?.id === run.id ? known.last_entry : 0;
  const entries = new HistoryReader(home, run.id, after).upTo(run.last_entry);
  // Only the tasks that have news are sent while the run is at work, so that a change costs little more in a long plan.
  const keys = new Set(entries.map(({ key }) => key));
  const isWanted = ({ key }: { key: string }) => run.mode !== 'running' || keys.has(key);
  const committed = run.tasks.filter((task) => task.commit && isWanted(task));
  return {
    stamp,
    run: { ...run, review: null },
    folder: home.run(run.id),
    entries,
    evidence: Object.fromEntries(committed.map((task) => [task.key, keptEvidence(home, run, task)])),
    attempts: spentAttempts(home, run.id).filter(isWanted),
    tips: await tipsOf(git, run),
    last_question: stored.state.last_question,
    ...(await otherWorkOf(git, run.id)),
  };
}

export async function otherWorkOf(git: Git, id: string) {
  if (!existsSync(git.folder)) return { saved: [], has_large_files: false };
  const [saved, largeFiles] = await Promise.all([listRefs(git, [`${SAVED}${id}/`]), largeFilesFolder(git)]);
  return { saved: saved.map(({ object }) => object), has_large_files: existsSync(largeFiles) };
}

/** While a run is at work, its branch may hold an agent's own commits, which nobody has checked. */
async function tipsOf(git: Git, { mode, deliveries }: Run): Promise<Record<string, string>> {
  const tips: Record<string, string> = {};
  for (const { id, branch, tip } of deliveries)
    if (tip) tips[id] = (mode === 'finished' && (await git.tipOf(branch))) || tip;
  return tips;
}
