import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Attempt } from '../../agents/attempt.ts';
import { launchAgent } from '../../agents/launch.ts';
import { LaunchLog } from '../../agents/launch-log.ts';
import { plannerBrief } from '../../briefs/planner.ts';
import { giveFilesBack } from '../../shell/lent-files.ts';
import { endProcesses, MARK_VARIABLE } from '../../shell/processes.ts';
import { PLANS_FOLDER } from '../../store/discovery.ts';
import { planPathOf } from '../../store/drafts.ts';
import { sleepUntil } from '../sleep-until.ts';
import type { PlannerJob } from './job.ts';
import { watchPlanner } from './watch.ts';

/** Starts the current attempt, or adopts it if an earlier engine did, and ends it when its turn is over. */
export async function runPlanner(job: PlannerJob) {
  const attempt = new Attempt(job.folder.path(`attempt-${job.progress.attempt}`), new LaunchLog(job.folder.path()));
  if (!attempt.hasStarted) await launch(job, attempt);
  const result = await watchPlanner(job, attempt);
  await stopPlanner(job);
  return result;
}

/** Ends the planner and all that it started, and keeps what its pane showed. */
export async function stopPlanner({ folder, session, worktree }: PlannerJob): Promise<void> {
  const pane = await session.pane();
  const output = pane && folder.path(pane.attempt, 'output.txt');
  try {
    if (pane && output && !existsSync(output)) writeFileSync(output, `${await session.scrollback(pane)}\n`);
  } finally {
    await endProcesses(folder.key, pane && !pane.isDead ? pane.pid : null);
    giveFilesBack(worktree);
  }
}

/** The `--from` document as it was when the person named it. It need not be committed, nor in the repository. */
export function sourceCopyOf({ folder }: PlannerJob, name: string): string {
  return folder.path('source', basename(name));
}

async function launch(job: PlannerJob, attempt: Attempt): Promise<void> {
  const { folder, order, progress, worktree } = job;
  const { agent, feature } = order;
  const { bin } = folder.home;
  const source = order.source && { ...order.source, copy: sourceCopyOf(job, order.source.name) };
  if (source) {
    mkdirSync(folder.path('source'), { recursive: true });
    writeFileSync(source.copy, source.text);
  }
  if (progress.outage) await sleepUntil(progress.outage.untilMs, job.abort);
  attempt.prepare();
  const { reportPath } = attempt;
  const { feedback, session: resume } = progress;
  const brief = plannerBrief({ ...order, source, worktree, plan: planPathOf(feature), feedback, bin, reportPath });
  const [briefPath, followUpPath] = [attempt.path('brief.md'), attempt.path('follow-up.md')];
  writeFileSync(briefPath, brief.whole);
  if (resume) writeFileSync(followUpPath, brief.followUp);

  await launchAgent({
    attempt,
    agent,
    host: job.session,
    title: `planner of ${feature}`,
    request: {
      briefPath,
      followUpPath,
      bin,
      resume,
      checkout: order.repo,
      worktree,
      env: job.env,
      headless: false,
      readOnly: false,
      isAdHoc: false,
      autoyes: false,
      readable: [folder.path()],
      writable: [join(worktree, PLANS_FOLDER)],
    },
    variables: { KLIQUE_ROLE: 'planner', KLIQUE_BRIEF: briefPath, [MARK_VARIABLE]: folder.key },
    async beforeSpawn() {
      await job.ensureTmux();
      job.abort.throwIfAborted();
    },
  });
  if (progress.attempt === 1) job.save({}, 'The planner is at work. To watch it: klique attach planner');
}
