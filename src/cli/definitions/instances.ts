import { Argument, type Command, Option } from 'commander';
import { withSandboxOptions } from './options.ts';

const instances = () => import('../commands/instances.ts');

export function defineInstances(program: Command): void {
  withSandboxOptions(program.command('new <title>'))
    .summary('start an agent on a worktree of its own')
    .description('start an ad-hoc instance: an agent on a worktree and a branch of its own')
    .option('-p, --program <command>', 'the agent to run, in place of default_program')
    .addOption(new Option('--profile <name>', "one of the config's profiles").conflicts('program'))
    .option('--prompt <text>', 'its first prompt')
    .option('--base <ref>', 'what its branch starts from (default: HEAD)')
    .option('--autoyes', "approve its permission requests, through the agent's hook")
    .option('-y, --yes', "do not ask before running commands from the repository's config")
    .action(async (title, options) => (await instances()).create(title, { ...program.opts(), ...options }));

  program
    .command('ls')
    .description('list the ad-hoc instances')
    .option('--json', 'print JSON')
    .action(async (options) => (await instances()).list(options));

  program
    .command('send <title> <text...>')
    .description('send a prompt to an instance')
    .action(async (title, words) => (await instances()).steer(title, { kind: 'send', text: words.join(' ') }));

  withSandboxOptions(program.command('review'))
    .summary("check and review an instance's or a branch's work")
    .description("put an instance's or a branch's work through the checks, alerts and reviews")
    .argument('<instance-or-branch>', "an instance's title, or a branch, which may be a remote's")
    .option('--base <ref>', "what it forks from (default: the instance's base, or the default branch)")
    .option('--text <text>', 'what it was meant to do (default: its prompts, or its commit messages)')
    .addOption(new Option('--send', 'send the findings to the instance as a prompt').conflicts('detach'))
    .addOption(
      new Option('--last', 'show the latest verdict, and review nothing').conflicts(['base', 'text', 'detach']),
    )
    .option('-p, --program <command>', 'the agent to run, in place of default_program')
    .option('-y, --yes', 'start without asking')
    .option('--headless', "use the agents' non-interactive modes, with no tmux")
    .option('--detach', 'leave the review going in the background')
    .option('--json', 'print one event a line')
    .action(async (name, options) =>
      (await import('../commands/review.ts')).review(name, { program: program.opts().program, ...options }),
    );

  program
    .command('kill <title>')
    .summary("save an instance's work, and end it")
    .description('save the work of an instance, end its agent and remove its worktree')
    .action(async (title) => (await instances()).steer(title, { kind: 'kill' }));

  program
    .command('instance')
    .summary('pause, resume, push, or open a pull request')
    .description('pause or resume an instance, commit and push its work, or open a pull request')
    .addArgument(new Argument('<action>').choices(['pause', 'resume', 'push', 'pr']))
    .argument('<title>')
    .option('-m, --message <text>', "the commit's message and the pull request's title (default: the instance's title)")
    .option('-y, --yes', "do not ask before running a pr_command from the repository's config")
    .action(async (kind, title, { message = null, yes }) => (await instances()).steer(title, { kind, message }, yes));
}
