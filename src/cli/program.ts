import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { endWithOutput, reportingFailure } from '../startup/exit.ts';
import { fitted } from './wrap.ts';

// The build fills this in.
declare const KLIQUE_VERSION: string;

// Each command's code is loaded only when it runs.

const collect = (value: string, earlier: string[] = []) => [...earlier, value];
const wholeNumberFrom = (least: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= 32) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to 32.`);
};
const noteNumber = (text: string) => {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a note's number. klique note lists them.");
};
const planOption = () => new Option('--plan <plan>', 'the plan, when several have been run');

const program = new Command('klique')
  .description('Turns a markdown plan into checked, reviewed commits, built by your own coding agents.')
  .version(KLIQUE_VERSION)
  .enablePositionalOptions()
  .showSuggestionAfterError()
  .showHelpAfterError('Add --help to see how it is used.')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .usage('[-p <command>] [--autoyes] | <command> ...')
  // With each command's arguments in the list, 80 columns leave no space for what it does.
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .addHelpText('after', '\nWith no command, klique opens its screen. Each command has its own --help.')
  .option('-p, --program <command>', 'for the screen: the agent to run, in place of default_program')
  .option('--autoyes', "for the screen: approve new ad-hoc instances' permission requests");

export function runCommandLine(): Promise<void> {
  endWithOutput();
  return reportingFailure(dispatch, (text) => fitted(text, process.stderr));
}

/** With an action of its own, the root would take a misspelt command for an argument, and suggest nothing. */
async function dispatch(): Promise<void> {
  const args = process.argv.slice(2);
  const { operands, unknown } = program.parseOptions(args);
  if (operands.length + unknown.length === 0) await (await import('../tui/main.ts')).openTui(program.opts());
  else await program.parseAsync();
}

program.commandsGroup('Getting started:').helpCommand(true);

program
  .command('demo')
  .description('run a sample plan with a scripted agent; needs no key and no network')
  .option('--ask', 'stop at each gate, as a real run does')
  .option('--keep', 'keep the sample repository')
  .action(async (options) => {
    process.exitCode = await (await import('../demo/demo.ts')).demo(options);
  });

program
  .command('init')
  .description("find your agents and this project's tests, and write .klique/config.json")
  .option('-y, --yes', 'take the safe defaults without asking')
  .action(async (options) => (await import('./commands/init.ts')).init(options));

program
  .command('doctor')
  .description('look for what would stop a run, and say how to cure it; exits 1 if there is any')
  .option('--json', 'print JSON')
  .action(async (options) => (await import('./commands/doctor.ts')).doctor(options));

const plan = program.command('plan').description('list, show, check or draft plans');
plan
  .command('list')
  .description('list the plans that have tasks, newest first')
  .option('--json', 'print JSON')
  .action(async (options) => (await import('./commands/plan.ts')).list(options));
plan
  .command('show')
  .description('show a plan as klique reads it')
  .argument('[plan]', 'a path, a folder or part of a name; by default the newest plan')
  .option('--groups', "show a checklist's groups as tasks, as a run takes it")
  .option('--json', 'print JSON')
  .action(async (file, options) => (await import('./commands/plan.ts')).show(file, options));
plan
  .command('check')
  .description('list what is wrong with a plan and how to cure it; exits 2 on an error')
  .argument('[plan]', 'a path, a folder or part of a name; by default the newest plan')
  .option('--json', 'print JSON')
  .action(async (file, options) => (await import('./commands/plan.ts')).check(file, options));
plan
  .command('new')
  .description('have an agent write docs/plans/<feature>/plan.md, or restructure an old plan into PR sections')
  .argument('[idea...]', 'what to build')
  .option('--from <file>', 'a design to plan from, or an old plan to restructure')
  .option('--name <feature>', "the plan's folder (default: from the idea or the file)")
  .option('-p, --program <command>', 'the agent to run, in place of default_program')
  .option('-y, --yes', "do not ask before running commands from the repository's config")
  .option('--json', 'print the result as JSON')
  .action(async (words, options) =>
    (await import('./commands/plan-new.ts')).create({ ...program.opts(), ...options, idea: words.join(' ') }),
  );

program.commandsGroup('Running a plan:');

program
  .command('run')
  .description('start or resume a plan, and follow it')
  .argument('[plan]', 'by default the plan that is under way, else the newest in docs/plans')
  .option('-p, --program <command>', 'the agent to run, in place of default_program')
  .option('--task <id>', 'run just this task')
  .addOption(new Option('--pr <n>', 'run just this PR section').conflicts('task'))
  .option('--branch <name>', 'the branch to build on (default: klique/<topic>, with -pr-N for a section)')
  .option('--base <ref>', 'what the branch starts from (default: HEAD)')
  .addOption(
    new Option('--gate <mode>', 'ask before each commit, never, or before the push').choices([
      'gated',
      'auto',
      'deferred',
    ]),
  )
  .option('--watch', 'open the pull requests, and see them through to the merge')
  .option('--no-watch', 'do not, though an earlier run did')
  .option('--fast', 'infer what each task needs, and build up to 4 at once')
  .option('--no-fast', 'do not, whatever the config or an earlier run says')
  .option('--parallel <n>', 'run up to n independent tasks side by side', wholeNumberFrom(1))
  .option('--look-ahead <n>', 'start up to n tasks on top of one that is in review', wholeNumberFrom(0))
  .option('--items', 'run a checklist an item at a time, and not a group at a time')
  .option('--optional', "also build a checklist's optional items")
  .option('--dry-run', 'show what would run, and which commands were left out and why')
  .option('--open-pr', 'push and open a pull request at the end of a plan that has no PR sections')
  .option('--draft', 'open pull requests as drafts')
  .addOption(new Option('--after-pr <mode>', 'what follows a pull request').choices(['ask', 'stop', 'continue']))
  .option('-y, --yes', 'start without asking, take the proposed branch names, and pass the gates')
  .option('--fresh', "forget this plan's finished or stopped run, and start a new one")
  .option('--headless', "use the agents' non-interactive modes, with no tmux")
  .option('--detach', 'leave the run going in the background')
  .option('--json', 'print one event a line')
  .action(async (plan, options) =>
    (await import('./commands/run.ts')).run(plan, { program: program.opts().program, ...options }),
  );

program
  .command('status [plan]')
  .description('show where things stand, and the open questions')
  .option('--json', 'print JSON')
  .action(async (plan, options) => (await import('./commands/status.ts')).status(plan, options));

program
  .command('answer <id-or-choice> [choice]')
  .description('answer a question; the id may be left out when only one is open')
  .usage('[id] <choice> [--text <text>]')
  .option('--text <text>', 'your words, for retry, modify and comment; a branch for name')
  .action(async (first, second, options) => (await import('./commands/steer.ts')).answer(first, second, options));

program
  .command('attach')
  .description("enter an agent's pane; Ctrl-Q comes back")
  .argument('[id]', `a task's id, an instance's title or "planner"; by default the task that is under way`)
  .addOption(planOption())
  .action(async (id, options) => (await import('./commands/steer.ts')).attach(id, options));

program
  .command('log [id]')
  .description("show a task's history, or the whole run's")
  .option('--json', 'print one event a line')
  .addOption(planOption())
  .action(async (id, options) => (await import('./commands/evidence.ts')).log(id, options));

program
  .command('diff')
  .description("show a task's change, or a whole pull request's")
  .argument('[id]', "a task's id or an instance's title; by default the task under way, else the last one committed")
  .option('--pr <n>', "show all that a section changes, against its base; the forge's number is '#12'")
  .option('--stat', 'list only the files')
  .addOption(planOption())
  .action(async (id, options) => (await import('./commands/evidence.ts')).diff(id, options));

program
  .command('task')
  .description('move one task by hand')
  .addArgument(new Argument('<move>').choices(['advance', 'back', 'retry', 'skip', 'done', 'reset']))
  .argument('<id>')
  .option('--text <text>', 'your note, for back and retry')
  .addOption(planOption())
  .addHelpText(
    'after',
    `
Moves:
  advance  end the agent's stage, or pass a gate; it never passes a failing check
  back     send the task back to its implementer
  retry    start the current stage again
  skip     save the task's work, take it out, and go on without it
  done     commit the work as it is, marked as overridden
  reset    save the task's work, take it out, and make the task planned again`,
  )
  .action(async (move, id, options) => (await import('./commands/steer.ts')).task(move, id, options));

program
  .command('note')
  .description('add a standing note, which every later brief of the run carries')
  .argument('[text...]', 'the note; with none, the notes are listed')
  .option('--remove <n>', 'take back the note with this number', noteNumber)
  .addOption(planOption())
  .addHelpText('after', '\nA note may have 2000 bytes, and all of a run together 8000.')
  .action(async (words, options) => (await import('./commands/note.ts')).note(words, options));

program
  .command('pause [plan]')
  .description('pause after the current stage')
  .action(async (plan) => (await import('./commands/steer.ts')).halt('pause', plan));

program
  .command('stop [plan]')
  .description('stop now, and keep the work')
  .action(async (plan) => (await import('./commands/steer.ts')).halt('stop', plan));

program
  .command('summary [plan]')
  .description("show a run's alerts, what it needs of you, and each task's files, tests, time and cost")
  .option('--attempts', "also show every check, each round's findings, each attempt and where the time went")
  .option('--json', 'print JSON')
  .option('--html <file>', 'write one self-contained page, with a timeline')
  .action(async (plan, options) => (await import('./commands/summary.ts')).summary(plan, options));

program.commandsGroup('Pull requests:');

program
  .command('watch [plan]')
  .description('see the pull requests through: act on CI and comments, and restack after merges')
  .option('-y, --yes', 'agree to the start question, and pass the gates of each fix')
  .option('--detach', 'leave it going in the background')
  .option('--json', 'print one event a line')
  .addOption(planOption())
  .action(async (plan, options) => (await import('./commands/run.ts')).watch(plan, options));

program
  .command('fix')
  .description("turn a pull request's failed CI and unresolved review comments, or your note, into one more task")
  .argument('[pr]', "the section's number, or the forge's as '#12'; by default the one that needs it")
  .option('--text <text>', 'your own note, in place of the feedback on the forge')
  .option('--detach', 'leave it going in the background')
  .option('--json', 'print one event a line')
  .addOption(planOption())
  .action(async (pr, options) => (await import('./commands/run.ts')).fix(pr, options));

program
  .command('sync [plan]')
  .description('notice merged pull requests, and restack and retarget the rest')
  .option('--json', 'print one event a line')
  .addOption(planOption())
  .action(async (plan, options) => (await import('./commands/run.ts')).sync(plan, options));

program.commandsGroup('Ad-hoc instances:');

const instances = () => import('./commands/instances.ts');

program
  .command('new <title>')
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

program
  .command('kill <title>')
  .description('save the work of an instance, end its agent and remove its worktree')
  .action(async (title) => (await instances()).steer(title, { kind: 'kill' }));

program
  .command('instance')
  .description('pause or resume an instance, commit and push its work, or open a pull request')
  .addArgument(new Argument('<action>').choices(['pause', 'resume', 'push', 'pr']))
  .argument('<title>')
  .option('-m, --message <text>', "the commit's message and the pull request's title (default: the instance's title)")
  .option('-y, --yes', "do not ask before running a pr_command from the repository's config")
  .action(async (kind, title, { message = null, yes }) => (await instances()).steer(title, { kind, message }, yes));

program.commandsGroup('Upkeep:');

program
  .command('clean')
  .description("show disk use, and remove finished runs' worktrees and old logs; never a branch or unsaved work")
  .option('-y, --yes', 'remove without asking')
  .option('--dry-run', 'only show what would go')
  .option('--all', 'for every repository, not just this one')
  .option('--older-than <days>', "the age at which a finished run's folder goes", '14')
  .option('--saved-older-than <days>', 'also remove saved work of this age, for good')
  .option('--json', 'print JSON; removes only with --yes')
  .action(async (options) => (await import('./commands/clean.ts')).clean(options));

program
  .command('recover [id]')
  .description('list the work that klique saved, or put some of it on a new branch')
  .option('--branch <name>', 'the name of that branch')
  .option('--state', 'replace a damaged state.json with its last good copy')
  .option('--json', 'print the list as JSON')
  .action(async (id, options) => (await import('./commands/recover.ts')).recover(id, options));

const shellArgument = () => new Argument('<shell>').choices(['bash', 'zsh', 'fish']);

program
  .command('completion')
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
  .action(async (shell) => (await import('./commands/completion.ts')).completion(shell));

program
  .command('complete', { hidden: true })
  .addArgument(shellArgument())
  .argument('<line>')
  .argument('[tail]')
  .action(async (shell, line, tail) => (await import('./commands/completion.ts')).complete(program, shell, line, tail));

program
  .command('engine')
  .description('stop the background process')
  .command('stop')
  .description('stop the engine; agents keep working')
  .action(async () => (await import('./commands/steer.ts')).engineStop());

program.commandsGroup('For agents:');

program
  .command('report')
  .description("write the attempt's report")
  .argument('<status>', 'complete, blocked or failed; from a reviewer, approved or needs-changes')
  .option('--summary <text>', 'what was done or found')
  .option('--issue <text>', 'something that blocks; may be repeated', collect)
  .option('--note <text>', 'something that does not; may be repeated', collect)
  .option('--unverified <text>', 'a step that only a person can do; may be repeated', collect)
  .option('--needs <task>', 'with blocked: an earlier task whose work is missing; may be repeated', collect)
  .option(
    '--fold <path>',
    'from a final reviewer: a file whose fix belongs in the commit that caused the fault; may be repeated',
    collect,
  )
  .action(async (status, options) => (await import('../agent-commands/report.ts')).report(status, options));
