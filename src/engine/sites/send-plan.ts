import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import type { PlanFile } from '../../project/plans/load.ts';
import { oneOffName } from '../../project/plans/name.ts';
import { deliveriesOf, readTrackedDeliveries, topicOfPlan } from '../../project/plans/reading.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json/tasks-json.ts';
import type { SiteConnection } from '../../sites/connection.ts';
import type { FarRun } from '../../store/far-runs.ts';
import { readIfPresent } from '../../system/files.ts';
import type { Git } from '../../system/git/git.ts';
import { currentBranch } from '../../system/git/refs/refs.ts';
import { isWithin } from '../../system/paths.ts';
import { branchName } from '../../workflow/delivery/deliveries.ts';
import { isAmong } from '../../workflow/queries.ts';
import type { Flags } from '../../workflow/state.ts';
import { branchesAfterSending } from './branches.ts';
import { readFiles } from './files-to-send.ts';
import { sendCheckout } from './send-checkout.ts';

interface PlanToSend {
  file: PlanFile;
  flags: Flags;
  /** The site's own sections, if other sites have the rest. */
  sections: string | null;
  /** The files that go with it, and those that went with the checkout's other unfinished runs. */
  paths: string[];
  ofOthers: string[];
  known: FarRun | undefined;
}

/** Sends the checkout and the plan, and returns that part of the run's record. */
export async function sendPlan(
  connection: SiteConnection,
  git: Git,
  { file, flags, sections, paths, ofOthers, known }: PlanToSend,
) {
  const files = readFiles(git.folder, paths);
  const branches = await earlierWork(git, file, flags, sections);
  const kept = [...new Set([...paths, ...ofOthers])];
  const { repo, behind } = await sendCheckout(connection, git, { base: flags.base, branches, kept });

  // The site's own tasks.json says which sections it has completed, so only the person's edit replaces it.
  const tasksJson = tasksJsonPath(file.path);
  const hash = createHash('sha256')
    .update(readIfPresent(tasksJson) ?? '')
    .digest('hex');
  if (known?.tasks_json === hash && known.there.repo === repo) delete files[relative(git.folder, tasksJson)];
  await connection.request('putFiles', { repo, files });

  const isInside = isWithin(file.path, git.folder) && !oneOffName(file.path);
  const place = await connection.request('putPlan', {
    repo,
    plan: isInside ? relative(git.folder, file.path) : file.path,
    outside: isInside ? null : readFileSync(file.path, 'base64'),
  });
  const taken = Object.keys(branches).filter((branch) => !behind.includes(branch));
  return {
    there: { repo, ...place },
    head: await currentBranch(git),
    // With the others, a file that comes later would pass for one that the person has been told of.
    sent: paths.filter((path) => files[path] !== null),
    tasks_json: hash,
    branches: await branchesAfterSending(git, known?.branches ?? {}, taken),
    notes: behind.map((branch) => `The run does not build on the commits that only your ${branch} has.`),
  };
}

/** The commit of each branch here that a run of the plan would build on. */
async function earlierWork(git: Git, file: PlanFile, flags: Flags, sections: string | null) {
  const deliveries = sections === null ? deliveriesOf(file) : readTrackedDeliveries(file, git.folder);
  const tips: [string, string][] = [];
  for (const delivery of deliveries) {
    if (!isAmong(delivery.id, sections) && delivery.tracked?.marked !== 'completed') continue;
    const branch = branchName(topicOfPlan(file), flags, delivery, deliveries.length);
    const tip = await git.tipOf(branch);
    if (tip) tips.push([branch, tip]);
  }
  return Object.fromEntries(tips);
}
