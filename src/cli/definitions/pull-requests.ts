import type { Command } from 'commander';
import { planOption } from './options.ts';

export function definePullRequests(program: Command): void {
  program
    .command('watch [plan]')
    .summary('see the pull requests through to the merge')
    .description('see the pull requests through: act on CI and comments, and restack after merges')
    .option('-y, --yes', 'agree to the start question, and pass the gates of each fix')
    .option('--detach', 'leave it going in the background')
    .option('--json', 'print one event a line')
    .addOption(planOption())
    .action(async (plan, options) => (await import('../commands/run.ts')).watch(plan, options));

  program
    .command('fix')
    .summary('make a task of red CI, comments or your note')
    .description("turn a pull request's failed CI and unresolved review comments, or your note, into one more task")
    .argument('[pr]', "the section's number, or the forge's as '#12'; by default the one that needs it")
    .option('--text <text>', 'your own note, in place of the feedback on the forge')
    .option('--detach', 'leave it going in the background')
    .option('--json', 'print one event a line')
    .addOption(planOption())
    .action(async (pr, options) => (await import('../commands/run.ts')).fix(pr, options));

  program
    .command('sync [plan]')
    .summary('notice merges, and restack the rest')
    .description('notice merged pull requests, and restack and retarget the rest')
    .option('--json', 'print one event a line')
    .addOption(planOption())
    .action(async (plan, options) => (await import('../commands/run.ts')).sync(plan, options));
}
