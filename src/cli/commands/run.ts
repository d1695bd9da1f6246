import { relative } from 'node:path';
import { fixDelivery, startRun, syncRun } from '../../client/actions/runs.ts';
import type { Follower } from '../../client/connection/follower.ts';
import { planToRun } from '../../client/plans.ts';
import { Project } from '../../client/project.ts';
import type { Flags } from '../../client/views/views.ts';
import { EXIT_INTERRUPTED, hasTerminal } from '../ask.ts';
import { type Ending, exitCodeOf, exitCodeOfErrand } from '../follow/ending.ts';
import { followPiped } from '../follow/piped.ts';
import { plain, print, printJson } from '../output.ts';
import { backgroundHint } from '../render.ts';

/** The commands that start work and follow it. */

interface FollowOptions {
  detach?: boolean;
  json?: boolean;
}

interface RunOptions extends Omit<Flags, 'open_pr' | 'after_pr' | 'look_ahead'>, FollowOptions {
  task?: string;
  pr?: string;
  openPr?: boolean;
  lookAhead?: number;
  afterPr?: Flags['after_pr'];
  fresh?: boolean;
  dryRun?: boolean;
}

export async function run(typed: string | undefined, options: RunOptions): Promise<void> {
  const {
    task = null,
    pr = null,
    fresh = false,
    dryRun,
    detach,
    json,
    openPr,
    afterPr,
    lookAhead,
    program,
    ...rest
  } = options;
  const flags = {
    ...rest,
    ...(program !== undefined && { program }),
    ...(openPr && { open_pr: true }),
    ...(lookAhead !== undefined && { look_ahead: lookAhead }),
    ...(afterPr && { after_pr: afterPr }),
  };
  const project = await Project.open();
  const plan = planToRun(project, typed);
  const request = { plan, flags, only: task, pr, whole: false, fresh };
  if (dryRun) await (await import('./dry-run.ts')).dryRun(project, request, json);
  else await follow(project, plan, { detach, json }, exitCodeOf, () => startRun(project, request));
}

export async function sync(typed: string | undefined, options: FollowOptions): Promise<void> {
  const project = await Project.open();
  const { plan } = project.pickRun(typed);
  await follow(project, plan, options, exitCodeOfErrand, () => syncRun(project, plan));
}

export async function fix(
  pr: string | undefined,
  options: FollowOptions & { text?: string; plan?: string },
): Promise<void> {
  const project = await Project.open();
  const { plan } = project.pickRun(options.plan);
  await follow(project, plan, options, exitCodeOfErrand, async () => {
    const follower = await fixDelivery(project, { plan, pr: pr ?? null, text: options.text ?? null });
    if (!follower && options.json) printJson({ event: 'end', exit_code: 0 });
    else if (!follower) print(plain('Nothing to fix: no CI has failed, and no review comment is unresolved.'));
    return follower;
  });
}

async function follow(
  project: Project,
  plan: string,
  { detach = false, json = false }: FollowOptions,
  ending: Ending,
  start: () => Promise<Follower | null>,
): Promise<void> {
  let follower: Follower | null = null;
  process.on('SIGINT', () => {
    console.error(`\n${backgroundHint(relative(process.cwd(), plan), follower?.read().view.busy ?? true)}`);
    process.exit(EXIT_INTERRUPTED);
  });
  follower = await start();
  if (!follower) return;
  try {
    if (hasTerminal() && !json) {
      const { followOnTerminal } = await import('../follow/terminal.ts');
      process.exitCode = await followOnTerminal({ project, plan, follower }, detach, ending);
    } else {
      process.exitCode = await followPiped(follower, { json, detach, ending });
    }
  } finally {
    follower.close();
  }
}
