import { relative } from 'node:path';
import { type Flags, type Follower, oneOffName, type RunCommand } from '../../client/views/index.ts';
import { KliqueError } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { oneLine } from '../../text/printable.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { indent } from '../../text/words.ts';
import { EXIT_INTERRUPTED, hasTerminal } from '../ask.ts';
import {
  type Ending,
  exitCodeOfAll,
  queueExitCode,
  runExitCode,
  syncOrFixExitCode,
  watchExitCode,
} from '../follow/ending.ts';
import { type FollowOptions, followToEnd } from '../follow/follow.ts';
import { renderGraph } from '../graph.ts';
import { bold, dim, plain, print, printJson, yellow } from '../output.ts';
import { backgroundHint } from '../render.ts';

// The commands that start work and follow it.

export interface RunOptions extends Omit<Flags, 'open_pr' | 'after_pr' | 'look_ahead'>, FollowOptions {
  on?: string;
  task?: string;
  pr?: string;
  openPr?: boolean;
  lookAhead?: number;
  afterPr?: Flags['after_pr'];
  fresh?: boolean;
  dryRun?: boolean;
  queue?: RunCommand<'run'>['queue'];
}

export async function run(typed: string | undefined, options: RunOptions): Promise<void> {
  const plan = await client.findPlanToRun(typed);
  const name = typed === undefined && oneOffName(plan);
  // Its branch may have been merged and deleted since, and a run would then build it again.
  if (!name || (await client.snapshot(plan)).plan?.mode !== 'finished') return runPlan(plan, options);
  if (options.json) printJson({ event: 'end', mode: 'finished', exit_code: 0 });
  else
    print(
      plain(
        `${name} has finished, and there is no plan to run.\nTo see how it went: klique summary ${shellQuote(name)}`,
      ),
    );
}

/** `plan` is the plan's path. */
export async function runPlan(plan: string, options: RunOptions): Promise<void> {
  const commands = await client.placeRun(runCommand(plan, options), options.on);
  const host = options.on !== undefined && !options.dryRun && !options.json && hasTerminal() && options.on;
  if (host) print(dim(`Sending the plan and its base to ${host}…`));
  if (options.dryRun) for (const command of commands) await preview(command, options.json);
  else if (commands.length > 1) await followSections(commands, options);
  else for (const command of commands) await follow(command, options);
}

/** Sections with sites of their own all start at once. Each gets its start question, and then each is followed in turn. */
async function followSections(commands: RunCommand<'run'>[], options: FollowOptions): Promise<void> {
  const started = await Promise.allSettled(commands.map((command) => client.follow(command)));
  const followers = started.flatMap((one) => (one.status === 'fulfilled' && one.value) || []);
  const codes: number[] = [];
  try {
    for (const one of started) if (one.status === 'rejected') throw one.reason;
    for (const follower of followers)
      codes.push(await followOne(follower, { ...options, detach: false }, queueExitCode));
    const going = options.detach ? [] : followers.filter((_, index) => codes[index] === 0);
    for (const follower of going) codes.push(await followOne(follower, options, runExitCode));
  } finally {
    for (const follower of followers) follower.close();
  }
  process.exitCode = exitCodeOfAll(codes);
}

export function runCommand(plan: string, options: RunOptions): RunCommand<'run'> {
  const { task = null, pr = null, fresh = false, openPr, afterPr, lookAhead, queue, on: _, ...rest } = options;
  const flags = { ...rest, open_pr: openPr ?? (rest.watch || undefined), look_ahead: lookAhead, after_pr: afterPr };
  return { kind: 'run', plan, flags, only: task, pr, whole: false, fresh, queue };
}

export async function sync(typed: string | undefined, options: FollowOptions & { plan?: string }): Promise<void> {
  await follow({ kind: 'sync', plan: await findOneRun(typed, options.plan) }, options);
}

export async function watch(typed: string | undefined, options: FollowOptions & { yes?: boolean; plan?: string }) {
  await follow({ kind: 'watch', plan: await findOneRun(typed, options.plan), yes: options.yes ?? false }, options);
}

export async function fix(pr: string | undefined, options: FollowOptions & { text?: string; plan?: string }) {
  const plan = await client.findRunToMaintain(options.plan, pr !== undefined || options.text === undefined);
  await follow({ kind: 'fix', plan, pr: pr ?? null, text: options.text ?? null }, options);
}

/** The plan may be given as an argument or with `--plan`. */
async function findOneRun(typed: string | undefined, flagged: string | undefined): Promise<string> {
  const plan = await client.findRunToMaintain(typed ?? flagged, true);
  if (typed && flagged && (await client.findRun(flagged)) !== plan)
    throw new KliqueError(`${typed} and --plan ${flagged} are two plans.`, 'Give one of them.');
  return plan;
}

export async function follow(command: RunCommand, options: FollowOptions): Promise<void> {
  const follower = await untilInterrupted(command.plan, null, () => client.follow(command));
  if (!follower)
    return printNothingToFix(command.plan, command.kind === 'fix' ? command.pr : null, options.json ?? false);
  process.exitCode = await followOne(follower, options, endingOf(command)).finally(() => follower.close());
}

function followOne(follower: Follower, options: FollowOptions, ending: Ending): Promise<number> {
  return untilInterrupted(follower.plan, follower, () => followToEnd(follower, options, ending));
}

/** Ctrl-C leaves the run going, and says so. */
function untilInterrupted<T>(plan: string, follower: Follower | null, act: () => Promise<T>): Promise<T> {
  const interrupt = () => {
    const typed = oneOffName(plan) ?? relative(process.cwd(), plan);
    console.error(`\n${backgroundHint(typed, follower?.read().view)}`);
    process.exit(EXIT_INTERRUPTED);
  };
  process.on('SIGINT', interrupt);
  return act().finally(() => process.off('SIGINT', interrupt));
}

function endingOf(command: RunCommand): Ending {
  if (command.kind === 'run') return command.queue ? queueExitCode : runExitCode;
  return command.kind === 'watch' ? watchExitCode : syncOrFixExitCode;
}

async function printNothingToFix(plan: string, pr: string | null, json: boolean): Promise<void> {
  const gaps = await client.ciGaps(plan, pr);
  if (json) return printJson({ event: 'end', exit_code: 0, ...(gaps.length > 0 && { warnings: gaps }) });
  if (gaps.length === 0) return print(plain('Nothing to fix: no CI has failed, and no review comment is unresolved.'));
  print(plain('Nothing to fix so far: no check is known to have failed, and no review comment is unresolved.'));
  for (const gap of gaps) print(yellow(gap));
}

async function preview(command: RunCommand<'run'>, json = false): Promise<void> {
  const found = await client.previewRun(command);
  if (json) return printJson({ event: 'dry_run', ...found });
  const [heading = '', ...rest] = found.text.split('\n');
  print(bold(heading) + (rest.length > 0 ? `\n${plain(rest.join('\n'))}` : ''));
  const graph = renderGraph(found.tasks, found.branches.length);
  if (graph) print(`\n${graph}`);
  const leftOut = found.tasks.flatMap(({ address, left_out }) => left_out.map((one) => ({ address, ...one })));
  if (leftOut.length > 0)
    print('\nCommands that are left out, and why; "allow_checks" in the config makes one a check:');
  for (const { address, command, reason } of leftOut)
    print(indent(`${plain(`task ${address}  ${oneLine(command)}`)}\n${dim(`    ${oneLine(reason)}`)}`));
  for (const problem of found.problems) print(`\n${yellow(`A real run would be refused: ${problem}`)}`);
  print(`\n${dim('This was a dry run. Nothing was started or changed.')}`);
}
