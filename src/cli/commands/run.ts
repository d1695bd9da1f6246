import { relative } from 'node:path';
import { startRun } from '../../api/control.ts';
import { planToRun } from '../../api/plans.ts';
import { Project } from '../../api/project.ts';
import type { Flags } from '../../api/views.ts';
import { followPiped } from '../follow.ts';
import { backgroundHint } from '../render.ts';

const EXIT_INTERRUPTED = 130;

interface RunOptions extends Flags {
  task?: string;
  fresh?: boolean;
  detach?: boolean;
  json?: boolean;
}

export async function run(typed: string | undefined, options: RunOptions): Promise<void> {
  const { task, fresh = false, detach = false, json = false, program, ...rest } = options;
  const flags = program === undefined ? rest : { ...rest, program };
  const project = await Project.open();
  const plan = planToRun(project, typed);
  process.on('SIGINT', () => {
    console.error(`\n${backgroundHint(relative(process.cwd(), plan))}`);
    process.exit(EXIT_INTERRUPTED);
  });
  const follower = await startRun(project, { plan, flags, only: task ?? null, whole: false, fresh });
  try {
    if (process.stdin.isTTY && process.stdout.isTTY && !json) {
      const { followOnTerminal } = await import('../follow-terminal.ts');
      process.exitCode = await followOnTerminal({ project, plan, follower }, detach);
    } else {
      process.exitCode = await followPiped(follower, { json, detach });
    }
  } finally {
    follower.close();
  }
}
