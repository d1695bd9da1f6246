import type { Command } from 'commander';
import { withRunOptions } from './options.ts';

export function defineRun(program: Command): void {
  withRunOptions(program.command('run'))
    .description('start or resume a plan, and follow it')
    .argument('[plan]', 'by default the plan that is under way, else the newest in docs/plans')
    .action(async (plan, options) =>
      (await import('../commands/run.ts')).run(plan, { program: program.opts().program, ...options }),
    );
}
