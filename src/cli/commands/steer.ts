import { findInstance, liveInstances } from '../../client/actions/instances.ts';
import { attachPlanner } from '../../client/actions/planner.ts';
import { answerQuestion, findQuestion, moveTask, pauseRun, stopEngine, stopRun } from '../../client/actions/runs.ts';
import type { Follower } from '../../client/connection/follower.ts';
import { Project } from '../../client/project.ts';
import { findSubject } from '../../client/views/lookup.ts';
import { prepareToAttach } from '../../client/views/panes.ts';
import type { Move } from '../../client/views/views.ts';
import { KliqueError } from '../../errors.ts';
import { plain, print } from '../output.ts';
import { printNews, resumeHint } from '../render.ts';

export async function answer(first: string, second: string | undefined, { text }: { text?: string }): Promise<void> {
  const project = await Project.open();
  const question = findQuestion(project, second === undefined ? undefined : first);
  await showEffect(await answerQuestion(project, { ...question, choice: second ?? first, text: text ?? null }));
}

export async function task(move: Move, address: string, options: { text?: string; plan?: string }): Promise<void> {
  const project = await Project.open();
  const { plan } = project.pickRun(options.plan);
  await showEffect(await moveTask(project, { plan, address, move, text: options.text ?? null }));
}

export async function pause(typed: string | undefined): Promise<void> {
  const project = await Project.open();
  await showEffect(await pauseRun(project, project.pickRun(typed).plan));
}

export async function stop(typed: string | undefined): Promise<void> {
  const project = await Project.open();
  await showEffect(await stopRun(project, project.pickRun(typed).plan));
}

export async function attach(address: string | undefined, options: { plan?: string }): Promise<void> {
  const project = await Project.open();
  if (!process.stdin.isTTY)
    throw new KliqueError('Attaching needs a terminal.', 'klique log and klique diff work without one.');
  if (options.plan === undefined && (await attachPlanner(project, address))) return;
  if (address !== undefined && findInstance(project, address)) await liveInstances(project);
  await (await prepareToAttach(findSubject(project, address, options.plan)))();
}

export async function engineStop(): Promise<void> {
  const stopped = 'The engine has stopped. Any agent keeps working, and klique run picks its run up again.';
  print(plain((await stopEngine()) ? stopped : 'The engine is not running.'));
}

/** Prints what a request did. After a stop it returns only once the run's processes have ended. */
async function showEffect(follower: Follower): Promise<void> {
  try {
    for (; ; await follower.changed()) {
      const { view, entries } = follower.read();
      printNews(entries);
      if (view.mode === 'stopped' && view.busy) continue;
      if (view.mode === 'paused' || view.mode === 'stopped') print(resumeHint(view));
      return;
    }
  } finally {
    follower.close();
  }
}
