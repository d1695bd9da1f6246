import type { Command } from 'commander';
import { withRunOptions } from './options.ts';

const commands = () => import('../commands/queue.ts');

export function defineQueue(program: Command): void {
  const queue = program.command('queue').description('line plans up, to start one after another');
  withRunOptions(
    queue
      .command('add')
      .description('ask for your yes to each plan now, and start each when its turn comes')
      .argument('<plan...>')
      .option('--stack', 'start each on the work of the one before, and not on the base'),
  ).action(async (plans, options) => (await commands()).add(plans, { program: program.opts().program, ...options }));
  queue
    .command('list', { isDefault: true })
    .description('list the queue, and what each plan waits for')
    .option('--json', 'print JSON')
    .action(async (options) => (await commands()).list(options));
  queue
    .command('remove')
    .description('take plans that have not started off the queue')
    .argument('[plan...]')
    .option('--all', 'all of them')
    .action(async (plans, options) => (await commands()).remove(plans, options));
}
