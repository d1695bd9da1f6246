import { kliqueIn, type Move, type RunCommand } from '../../client/views/index.ts';
import { KliqueError } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { oneLine } from '../../text/printable.ts';
import { plain, print } from '../output.ts';
import { printNews, queueHint, resumeHint } from '../render.ts';

export async function answer(first: string, second: string | undefined, { text }: { text?: string }): Promise<void> {
  const choice = second ?? first;
  const { repo, plan, id, ...found } = await client.findQuestion(second === undefined ? undefined : first, choice);
  if (found.is_passed) return print(plain(`Question ${id} needs no answer: your "auto" has approved its task.`));
  if (found.is_elsewhere) print(plain(oneLine(`Question ${id} is of ${found.name} in ${repo}.`)));
  await steer({ kind: 'answer', plan, id, choice, text: text ?? null }, found.is_elsewhere ? repo : null);
  if (found.planner)
    await (await import('./plan-new.ts')).afterAnswer(found.planner, choice, found.is_elsewhere ? repo : null);
}

export async function task(move: Move, address: string, options: { text?: string; plan?: string }): Promise<void> {
  await steer({
    kind: 'move',
    plan: await client.findRunOfTask(options.plan, address),
    address,
    move,
    text: options.text ?? null,
  });
}

export async function halt(kind: 'pause' | 'stop', typed: string | undefined): Promise<void> {
  if (kind === 'stop' && typed === undefined && (await client.hasOnlyPlanners()))
    return (await import('./plan-new.ts')).stop(undefined);
  for (const plan of await client.findRunsToHalt(typed, kind)) await steer({ kind, plan });
  const { queue } = await client.queue();
  for (const { path, text } of queue.filter(({ is_held }) => is_held)) print(plain(oneLine(`${path}: ${text}`)));
  if (queue.some(({ mode, is_held }) => mode === 'running' || (mode === 'queued' && !is_held)))
    print(plain('The queue goes on. klique queue shows it, and klique queue remove --all empties it.'));
}

export async function attach(address: string | undefined, options: { plan?: string }): Promise<void> {
  // Outside a repository, that is the first thing to say.
  await client.repo();
  if (!process.stdin.isTTY)
    throw new KliqueError('Attaching needs a terminal.', 'klique log and klique diff work without one.');
  if (options.plan === undefined && (await client.attachPlanner(address))) return;
  if (address !== undefined && (await client.findInstance(address))) await client.reviveInstances();
  const ref = await client.findRef(address, options.plan);
  await client.prepareAttach(ref);
  await client.attach(ref);
}

export async function engineStop(): Promise<void> {
  const stopped = 'The engine has stopped. Any agent keeps working, and klique run picks its run up again.';
  print(plain((await client.stopEngine()) ? stopped : 'The engine is not running.'));
}

/** Prints what the command did. After a stop it returns only once the run's processes have ended. */
async function steer(command: RunCommand, otherRepo: string | null = null): Promise<void> {
  const follower = await (otherRepo ? client.at(otherRepo) : client).follow(command);
  if (!follower) return;
  try {
    for (; ; await follower.changed()) {
      const { view, entries } = follower.read();
      printNews(entries);
      if (view.mode === 'stopped' && view.busy) continue;
      if (view.mode === 'queued') print(queueHint(view, kliqueIn(otherRepo)));
      if (view.mode === 'paused' || (view.mode === 'stopped' && !view.withdrawn))
        print(resumeHint(view, kliqueIn(otherRepo)));
      return;
    }
  } finally {
    follower.close();
  }
}
