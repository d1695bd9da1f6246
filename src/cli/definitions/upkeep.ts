import { Argument, type Command } from 'commander';

const shellArgument = () => new Argument('<shell>').choices(['bash', 'zsh', 'fish']);

export function defineUpkeep(program: Command): void {
  program
    .command('clean')
    .summary("remove finished runs' worktrees and old logs")
    .description("show disk use, and remove finished runs' worktrees and old logs; never a branch or unsaved work")
    .option('-y, --yes', 'remove without asking')
    .option('--dry-run', 'only show what would go')
    .option('--all', 'for every repository, not just this one')
    .option('--gone', 'only forget the runs whose checkout has been deleted, finished or not')
    .option('--older-than <days>', "the age at which a finished run's folder goes", '14')
    .option('--saved-older-than <days>', 'also remove saved work of this age, for good')
    .option('--json', 'print JSON; removes only with --yes')
    .action(async (options) => (await import('../commands/clean.ts')).clean(options));

  program
    .command('recover [id]')
    .summary('get back work that klique saved')
    .description('list the work that klique saved, or put some of it on a new branch')
    .option('--branch <name>', 'the name of that branch')
    .option('--state', 'replace a damaged state.json with its last good copy')
    .option('--json', 'print the list as JSON')
    .action(async (id, options) => (await import('../commands/recover.ts')).recover(id, options));

  program
    .command('completion')
    .summary('print the completion script for your shell')
    .description('print the script that completes commands, plans and task ids in your shell')
    .addArgument(shellArgument())
    .addHelpText(
      'after',
      `
Add one line to your shell's start-up file:
  ~/.bashrc                   eval "$(klique completion bash)"
  ~/.zshrc, after compinit    eval "$(klique completion zsh)"
  ~/.config/fish/config.fish  klique completion fish | source`,
    )
    .action(async (shell) => (await import('../commands/completion.ts')).completion(shell));

  program
    .command('complete', { hidden: true })
    .addArgument(shellArgument())
    .argument('<line>')
    .argument('[tail]')
    .action(async (shell, line, tail) =>
      (await import('../commands/completion.ts')).complete(program, shell, line, tail),
    );

  program
    .command('serve', { hidden: true })
    .option('--resume')
    .action(async ({ resume }) => (await import('../../serve/main.ts'))[resume ? 'resumeInterrupted' : 'serve']());

  program
    .command('engine')
    .description('stop the background process')
    .command('stop')
    .description('stop the engine; agents keep working')
    .action(async () => (await import('../commands/steer.ts')).engineStop());
}
