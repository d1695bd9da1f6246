import { KliqueError } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { oneLine } from '../../text/printable.ts';
import { EXIT_QUESTION } from '../follow/ending.ts';
import { bold, dim, plain, print, printJson, yellow } from '../output.ts';
import { type RunOptions, runCommand, runPlan } from './run.ts';

export async function add(typed: string[], { stack = false, ...options }: RunOptions & { stack?: boolean }) {
  const plans = [...new Set(await Promise.all(typed.map((name) => client.findPlanToRun(name))))];
  let before = stack ? await firstParent(plans, options) : null;
  if (plans.length > 1) await requireAllUsable(plans, options);
  const codes: number[] = [];
  for (const plan of plans) {
    if (codes.length > 0 && !options.json) print('');
    await runPlan(plan, { ...options, detach: false, queue: { stack_on: before } });
    codes.push(Number(process.exitCode ?? 0));
    if (stack && !options.dryRun) before = plan;
    if (stack && codes.at(-1) === 1 && codes.length < plans.length)
      throw new KliqueError('The plans that would stand on that one have not been added.', '', 1);
  }
  process.exitCode = [EXIT_QUESTION, 1].find((code) => codes.includes(code)) ?? 0;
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
async function requireAllUsable(plans: string[], options: RunOptions): Promise<void> {
  const flag = (['branch', 'task', 'pr'] as const).find((name) => options[name] !== undefined);
  if (flag) throw new KliqueError(`--${flag} is about one plan.`, 'Add that plan with a command of its own.');
  for (const plan of options.dryRun ? [] : plans) {
    const [problem] = (await client.previewRun(runCommand(plan, { ...options, queue: { stack_on: null } }))).problems;
    if (problem) throw new KliqueError(problem, 'No plan has been added.');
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
  if (engine.pid === null) print(yellow('The engine is not running. klique run starts it, and the queue goes on.'));
  else if (queue.some(({ mode }) => mode === 'paused')) print(dim('klique run PLAN resumes one that is paused.'));
  if (queue.some(({ questions }) => questions.length > 0)) print(dim('klique status shows the questions.'));
}

export async function remove(typed: string[], { all = false }: { all?: boolean }): Promise<void> {
  if (all === typed.length > 0)
    throw new KliqueError('Name the plans to take off the queue, or give --all.', 'klique queue lists them.');
  const names = await client.removeFromQueue(all ? null : typed);
  print(plain(names.map((name) => `${name} is off the queue.`).join('\n') || 'No plan waits in the queue.'));
}
