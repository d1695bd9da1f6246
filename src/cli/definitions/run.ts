import type { Command } from 'commander';
import { withRunOptions } from './options.ts';

/** A text may begin as a flag does, with a bullet or front matter. No flag has a space in its name. */
const DASHED_TEXT = /^-(?!p\S)[^=\s]*\s/;

export function defineRun(program: Command): void {
  withRunOptions(program.command('run'))
    .description('start or resume a plan, and follow it')
    .argument('[plan]', 'by default the plan that is under way, else the newest')
    .showHelpAfterError('Add --help to see how it is used. For a task with no plan, use klique do.')
    .action(async (plan, options) =>
      (await import('../commands/run.ts')).run(plan, { program: program.opts().program, ...options }),
    );

  const oneTask = withRunOptions(
    program.command('do').option('--issue <issue>', "an issue's number or URL, in place of the text"),
  )
    .summary('build one task from a sentence or an issue')
    .description('build one task from a sentence or an issue, with no plan')
    .argument('[text...]', 'what to do, or - to read that from standard input')
    .action(async (words, options) =>
      (await import('../commands/do.ts')).doTask(words, { program: program.opts().program, ...options }),
    );
  const parseOptions = oneTask.parseOptions.bind(oneTask);
  oneTask.parseOptions = (args) => parseOptions(args.map((arg) => (DASHED_TEXT.test(arg) ? ` ${arg}` : arg)));
}
