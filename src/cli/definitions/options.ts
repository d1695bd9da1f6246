import { type Command, InvalidArgumentError, Option } from 'commander';

const wholeNumberFrom = (least: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= 32) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to 32.`);
};

export const planOption = () => new Option('--plan <plan>', 'the plan, when several have been run');

export function withSandboxOptions(command: Command): Command {
  return command
    .option('--sandbox', 'run agents, checks, set-up and hooks in a sandbox')
    .option('--no-sandbox', 'do not, whatever the config or an earlier run says');
}

/** The flags of `klique run`, for every command that starts one. */
export function withRunOptions(command: Command): Command {
  command
    .option('-y, --yes', 'start without asking, take the proposed branch names, and pass the gates')
    .option('--fast', 'infer what each task needs, and build up to 4 at once')
    .option('--watch', 'open the pull requests, and see them through to the merge')
    .option('--dry-run', 'show what would run, and which commands were left out and why')
    .option('--detach', 'leave the run going in the background')
    .option('--json', 'print one event a line')

    .optionsGroup('What to build:')
    .option('--task <id>', 'run just this task')
    .addOption(new Option('--pr <n>', 'run just this PR section, or several, as in 1,3').conflicts('task'))
    .option('--items', 'run a checklist an item at a time, and not a group at a time')
    .option('--optional', "also build a checklist's optional items")
    .option('--fresh', "forget this plan's finished or stopped run, and start a new one")

    .optionsGroup('Branches and pull requests:')
    .option('--branch <name>', 'the branch to build on (default: klique/<topic>, with -pr-N for a section)')
    .option('--base <ref>', 'what the branch starts from (default: HEAD)')
    .addOption(
      new Option('--gate <mode>', 'ask before each commit, never, or before the push').choices([
        'gated',
        'auto',
        'deferred',
      ]),
    )
    .option('--open-pr', 'push and open a pull request at the end of a plan that has no PR sections')
    .option('--draft', 'open pull requests as drafts')
    .addOption(new Option('--after-pr <mode>', 'what follows a pull request').choices(['ask', 'stop', 'continue']))
    .option('--no-watch', 'do not watch, though an earlier run did')

    .optionsGroup('How the agents run:');
  return withSandboxOptions(command)
    .option('-p, --program <command>', 'the agent to run, in place of default_program')
    .option('--on <host>', 'run it on one of the hosts in your config')
    .option('--headless', "use the agents' non-interactive modes, with no tmux")
    .option('--parallel <n>', 'run up to n independent tasks side by side', wholeNumberFrom(1))
    .option('--look-ahead <n>', 'start up to n tasks on top of one that is in review', wholeNumberFrom(0))
    .option('--no-fast', 'do without --fast, whatever the config or an earlier run says');
}
