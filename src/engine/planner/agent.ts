import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { plannerBrief } from '../../briefs/planner.ts';
import { PLANS_FOLDER } from '../../project/plans/discovery.ts';
import { planPathOf } from '../../store/drafts.ts';
import { Attempt } from '../../supervise/attempt.ts';
import { launchAgent } from '../../supervise/launch.ts';
import { LaunchLog } from '../../supervise/launch-log.ts';
import { restoreInjected } from '../../system/injected-files.ts';
import { endProcesses, TAG_VARIABLE } from '../../system/processes.ts';
import { sleepUntil } from '../../system/sleep-until.ts';
import type { PlannerContext } from './context.ts';
import { watchPlanner } from './watch.ts';

/** Starts the current attempt, or adopts it if an earlier engine did, and ends it when its turn is over. */
export async function runPlanner(job: PlannerContext) {
  const attempt = new Attempt(job.folder.path(`attempt-${job.progress.attempt}`), new LaunchLog(job.folder.path()));
  if (!attempt.hasStarted) await launch(job, attempt);
  const result = await watchPlanner(job, attempt);
  await stopPlanner(job);
  return result;
}

/** Ends the planner and all that it started, and keeps what its pane showed. */
export async function stopPlanner({ folder, session, worktree }: PlannerContext): Promise<void> {
  const pane = await session.pane();
  const output = pane && folder.path(pane.attempt, 'output.txt');
  try {
    if (pane && output && !existsSync(output)) writeFileSync(output, `${await session.scrollback(pane)}\n`);
  } finally {
    await endProcesses(folder.key, pane && !pane.isDead ? pane.pid : null);
    restoreInjected(worktree);
  }
}

/** The `--from` document as it was when the person named it. It need not be committed, nor in the repository. */
export function sourceCopyOf({ folder }: PlannerContext, name: string): string {
  return folder.path('source', basename(name));
}

async function launch(job: PlannerContext, attempt: Attempt): Promise<void> {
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
    variables: { KLIQUE_ROLE: 'planner', KLIQUE_BRIEF: briefPath, [TAG_VARIABLE]: folder.key },
    async beforeSpawn() {
      await job.ensureTmux();
      job.abort.throwIfAborted();
    },
  });
  if (progress.attempt === 1) job.save({}, 'The planner is at work. To watch it: klique attach planner');
}
