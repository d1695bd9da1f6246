import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { planOption } from './options.ts';

const noteNumber = (text: string) => {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a note's number. klique note lists them.");
};

export function defineSteering(program: Command): void {
  program
    .command('status [plan]')
    .description('show where things stand, and the open questions')
    .option('--json', 'print JSON')
    .action(async (plan, options) => (await import('../commands/status.ts')).status(plan, options));

  program
    .command('answer <id-or-choice> [choice]')
    .summary('answer a question')
    .description('answer a question; the id may be left out when only one is open')
    .usage('[id] <choice> [--text <text>]')
    .option('--text <text>', 'your words, for retry, modify and comment; a branch for name')
    .action(async (first, second, options) => (await import('../commands/steer.ts')).answer(first, second, options));

  program
    .command('attach')
    .description("enter an agent's pane; Ctrl-Q comes back")
    .argument('[id]', `a task's id, an instance's title or "planner"; by default the task that is under way`)
    .addOption(planOption())
    .action(async (id, options) => (await import('../commands/steer.ts')).attach(id, options));

  program
    .command('log [id]')
    .description("show a task's history, or the whole run's")
    .option('--json', 'print one event a line')
    .addOption(planOption())
    .action(async (id, options) => (await import('../commands/evidence.ts')).log(id, options));

  program
    .command('diff')
    .description("show a task's change, or a whole pull request's")
    .argument('[id]', "a task's id or an instance's title; by default the task under way, else the last one committed")
    .option('--pr <n>', "show all that a section changes, against its base; the forge's number is '#12'")
    .option('--stat', 'list only the files')
    .addOption(planOption())
    .action(async (id, options) => (await import('../commands/evidence.ts')).diff(id, options));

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
    .action(async (move, id, options) => (await import('../commands/steer.ts')).task(move, id, options));

  program
    .command('note')
    .summary('tell every later agent of the run something')
    .description('add a standing note, which every later brief of the run carries')
    .argument('[text...]', 'the note; with none, the notes are listed')
    .option('--remove <n>', 'take back the note with this number', noteNumber)
    .addOption(planOption())
    .addHelpText('after', '\nA note may have 2000 bytes, and all of a run together 8000.')
    .action(async (words, options) => (await import('../commands/note.ts')).note(words, options));

  program
    .command('pause [plan]')
    .description('pause after the current stage')
    .action(async (plan) => (await import('../commands/steer.ts')).halt('pause', plan));

  program
    .command('stop [plan]')
    .description('stop now, and keep the work')
    .action(async (plan) => (await import('../commands/steer.ts')).halt('stop', plan));

  program
    .command('summary [plan]')
    .summary('show what was built, the alerts, and what needs you')
    .description("show a run's alerts, what it needs of you, and each task's files, tests, time and cost")
    .addOption(
      new Option('--all', 'every run, in any repository, that is unfinished or has ended in the last day').conflicts(
        'attempts',
      ),
    )
    .option('--attempts', "also show every check, each round's findings, each attempt and where the time went")
    .option('--json', 'print JSON')
    .option('--html <file>', 'write one self-contained page, with a timeline')
    .action(async (plan, options) => (await import('../commands/summary.ts')).summary(plan, options));
}
