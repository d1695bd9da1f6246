import { relative } from 'node:path';
import { type Flags, type Follower, oneOffName, type RunCommand } from '../../client/views/index.ts';
import { KliqueError } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { oneLine } from '../../text/printable.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { indent } from '../../text/words.ts';
import { EXIT_INTERRUPTED, hasTerminal } from '../ask.ts';
import { type Ending, queueExitCode, runExitCode, syncOrFixExitCode, watchExitCode } from '../follow/ending.ts';
import { followPiped } from '../follow/piped.ts';
import { renderGraph } from '../graph.ts';
import { bold, dim, plain, print, printJson, yellow } from '../output.ts';
import { backgroundHint } from '../render.ts';

// The commands that start work and follow it.

interface FollowOptions {
  detach?: boolean;
  json?: boolean;
}

export interface RunOptions extends Omit<Flags, 'open_pr' | 'after_pr' | 'look_ahead'>, FollowOptions {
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
  const command = runCommand(plan, options);
  if (options.dryRun) await preview(command, options.json);
  else await follow(command, options);
}

export function runCommand(plan: string, options: RunOptions): RunCommand<'run'> {
  const { task = null, pr = null, fresh = false, openPr, afterPr, lookAhead, queue, ...rest } = options;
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

export async function follow(command: RunCommand, { detach = false, json = false }: FollowOptions): Promise<void> {
  const ending = endingOf(command);
  let follower: Follower | null = null;
  const interrupt = () => {
    const typed = oneOffName(command.plan) ?? relative(process.cwd(), command.plan);
    console.error(`\n${backgroundHint(typed, follower?.read().view)}`);
    process.exit(EXIT_INTERRUPTED);
  };
  process.on('SIGINT', interrupt);
  follower = await client.follow(command);
  if (!follower) return printNothingToFix(command.plan, command.kind === 'fix' ? command.pr : null, json);
  try {
    if (hasTerminal() && !json) {
      const { followOnTerminal } = await import('../follow/terminal.ts');
      process.exitCode = await followOnTerminal(follower, detach, ending);
    } else {
      process.exitCode = await followPiped(follower, { json, detach, ending });
    }
  } finally {
    process.off('SIGINT', interrupt);
    follower.close();
  }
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
  const graph = renderGraph(found.tasks);
  if (graph) print(`\n${graph}`);
  const leftOut = found.tasks.flatMap(({ address, left_out }) => left_out.map((one) => ({ address, ...one })));
  if (leftOut.length > 0)
    print('\nCommands that are left out, and why; "allow_checks" in the config makes one a check:');
  for (const { address, command, reason } of leftOut)
    print(indent(`${plain(`task ${address}  ${oneLine(command)}`)}\n${dim(`    ${oneLine(reason)}`)}`));
  for (const problem of found.problems) print(`\n${yellow(`A real run would be refused: ${problem}`)}`);
  print(`\n${dim('This was a dry run. Nothing was started or changed.')}`);
}
