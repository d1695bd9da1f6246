import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { shellQuote } from '../../text/shell-quote.ts';
import { kliqueIn } from '../../wording/commands.ts';
import { openQuestions } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import { enginePid } from '../connection/connection.ts';
import type { Project } from '../project.ts';
import { progressOf } from '../views/labels.ts';
import { runView } from '../views/views.ts';
import { summarise } from './summary.ts';

export type OtherRun = Awaited<ReturnType<typeof readSummary>>['others'][number];

/** `klique summary`. Unless a plan is named, `others` has the repository's other unfinished runs. */
export async function readSummary(project: Project, typedPlan: string | undefined) {
  const { run } = project.pickRun(
    typedPlan,
    (running) => running.findLast(({ run }) => openQuestions(run).length > 0) ?? running.at(-1),
  );
  const hasEngine = (await enginePid(project.home)) !== null;
  const summary = await summarise(project, run, {
    now: Date.now(),
    hasEngine,
    namesRepo: isShadowed(project, run),
  });
  const rest = typedPlan === undefined ? project.unfinishedRuns().filter((other) => other.run.id !== run.id) : [];
  const others = rest.map(({ run: other }) => ({
    plan: other.name,
    progress: progressOf(runView(other, hasEngine)).progress,
    command: `${kliqueIn(isShadowed(project, other) ? other.repo : null)} summary ${shellQuote(other.name)}`,
  }));
  return { ...summary, others };
}

/** In a subfolder, a plan's name may be the path of another file. */
function isShadowed({ from, folder }: Project, { name }: Run): boolean {
  return from !== '' && existsSync(resolve(folder, name));
}
