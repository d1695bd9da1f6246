import { describeMissingBase } from '../../client/views/index.ts';
import { KliqueError } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { oneLine } from '../../text/printable.ts';
import { exitCodeOfAll } from '../follow/ending.ts';
import { bold, dim, plain, print, printJson, yellow } from '../output.ts';
import { type RunOptions, runCommand, runPlan } from './run.ts';

export async function add(typed: string[], { stack = false, ...options }: RunOptions & { stack?: boolean }) {
  const plans = [...new Set(await Promise.all(typed.map((name) => placedPlan(name, options))))];
  const first = stack ? await firstParent(plans, options) : null;
  const requests = plans.map((plan, index) => {
    const before = stack ? plans[index - 1] : undefined;
    return { plan, queue: { stack_on: before ?? first, is_below_to_come: before !== undefined } };
  });
  if (plans.length > 1) await requireAllUsable(requests, options);
  const codes: number[] = [];
  for (const { plan, queue } of requests) {
    if (codes.length > 0 && !options.json) print('');
    await runPlan(plan, { ...options, detach: false, queue: options.dryRun ? queue : { stack_on: queue.stack_on } });
    codes.push(Number(process.exitCode ?? 0));
    if (stack && codes.at(-1) === 1 && codes.length < plans.length)
      throw new KliqueError('The plans that would stand on that one have not been added.', '', 1);
  }
  process.exitCode = exitCodeOfAll(codes);
}

/** The plan's id where it is to run. */
async function placedPlan(typed: string, options: RunOptions): Promise<string> {
  const command = runCommand(await client.findPlanToRun(typed), { ...options, queue: { stack_on: null } });
  const [placed = command] = await client.placeRun(command, options.on);
  return placed.plan;
}

/** Of several plans, the first may well be the bottom of the stack. A single one has to stand on something. */
async function firstParent([first = '', ...others]: string[], { base }: RunOptions): Promise<string | null> {
  if (others.length > 0) return base ? null : client.findPlanBefore(first, false);
  if (base) throw new KliqueError('--stack and --base each say what the plan starts from.', 'Give one of them.');
  const before = await client.findPlanBefore(first, true);
  if (before) return before;
  throw new KliqueError(
    'There is no plan before this one to stack it on.',
    'Name that one first, or leave out --stack.',
  );
}

/** A fault in the third plan must not leave the first two running. */
async function requireAllUsable(
  requests: { plan: string; queue: RunOptions['queue'] }[],
  options: RunOptions,
): Promise<void> {
  const flag = (['branch', 'task', 'pr'] as const).find((name) => options[name] !== undefined);
  if (flag) throw new KliqueError(`--${flag} is about one plan.`, 'Add that plan with a command of its own.');
  const seen: Awaited<ReturnType<typeof client.previewRun>>[] = [];
  for (const { plan, queue } of requests) {
    const preview = await client.previewRun(runCommand(plan, { ...options, queue }));
    const [problem] = options.dryRun ? [] : preview.problems;
    if (problem) throw new KliqueError(problem, 'No plan has been added.');
    const below = queue?.is_below_to_come && seen.at(-1);
    if (below && preview.branches.some(({ gets_pr }) => gets_pr) && below.branches.some(({ gets_pr }) => !gets_pr))
      throw new KliqueError(describeMissingBase(preview.plan, below.plan), 'Add --open-pr, or leave out --stack.');
    for (const { name } of preview.branches) {
      const rival = seen.find(({ branches }) => branches.some((branch) => branch.name === name));
      const cure = 'Add one of them with a command of its own, and --branch.';
      if (rival) throw new KliqueError(`${rival.plan} and ${preview.plan} would both use ${name}.`, cure);
    }
    seen.push(preview);
  }
}

export async function list({ json }: { json?: boolean }): Promise<void> {
  const facts = await client.queue();
  if (json) return printJson(facts, 2);
  const { engine, queue } = facts;
  if (queue.length === 0) return print(plain('The queue is empty. To add to it: klique queue add PLAN'));
  for (const { path, position, text, questions } of queue) {
    const asked = questions.length > 0 ? yellow(` (${questions.join(', ')})`) : '';
    print(`${dim(String(position ?? '·').padStart(2))}  ${bold(oneLine(path))}  ${plain(oneLine(text))}${asked}`);
  }
  const isInterrupted = ({ mode, is_interrupted }: (typeof queue)[number]) =>
    is_interrupted || (engine.pid === null && mode !== 'paused');
  if (queue.some(isInterrupted)) print(yellow('The queue has been interrupted. klique run lets it go on.'));
  else if (queue.some(({ mode }) => mode === 'paused')) print(dim('klique run PLAN resumes one that is paused.'));
  if (queue.some(({ questions }) => questions.length > 0)) print(dim('klique status shows the questions.'));
}

export async function remove(typed: string[], { all = false }: { all?: boolean }): Promise<void> {
  if (all === typed.length > 0)
    throw new KliqueError('Name the plans to take off the queue, or give --all.', 'klique queue lists them.');
  const names = await client.removeFromQueue(all ? null : typed);
  print(plain(names.map((name) => `${name} is off the queue.`).join('\n') || 'No plan waits in the queue.'));
}
