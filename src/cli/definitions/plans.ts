import type { Command } from 'commander';
import { withSandboxOptions } from './options.ts';

export function definePlans(program: Command): void {
  const plan = program.command('plan').description('list, show, check, draft or revise plans');
  plan
    .command('list')
    .description('list the plans that have tasks, newest first')
    .option('--json', 'print JSON')
    .action(async (options) => (await import('../commands/plan.ts')).list(options));
  plan
    .command('show')
    .description('show a plan as klique reads it')
    .argument('[plan]', 'a path, a folder or part of a name; by default the newest plan')
    .option('--groups', "show a checklist's groups as tasks, as a run takes it")
    .option('--json', 'print JSON')
    .action(async (file, options) => (await import('../commands/plan.ts')).show(file, options));
  plan
    .command('check')
    .description('list what is wrong with a plan and how to cure it; exits 2 on an error')
    .argument('[plan]', 'a path, a folder or part of a name; by default the newest plan')
    .option('--json', 'print JSON')
    .action(async (file, options) => (await import('../commands/plan.ts')).check(file, options));
  const create = plan
    .command('new')
    .description('have an agent write docs/plans/<feature>/plan.md, or restructure an old plan into PR sections')
    .argument('[idea...]', 'what to build')
    .option('--from <file>', 'a design to plan from, or an old plan to restructure')
    .option('--name <feature>', "the plan's folder (default: from the idea or the file)")
    .option('-p, --program <command>', 'the agent to run, in place of default_program')
    .option('-y, --yes', "do not ask before running commands from the repository's config")
    .option('--json', 'print the result as JSON')
    .action(async (words, options) =>
      (await import('../commands/plan-new.ts')).create({ ...program.opts(), ...options, idea: words.join(' ') }),
    );
  const revise = plan
    .command('revise')
    .description('have an agent change a plan in place; shows the difference and keeps the old text')
    .argument('<plan>', 'a path, a folder or part of a name')
    .argument('<text...>', 'what is to change')
    .option('-p, --program <command>', 'the agent to run, in place of default_program')
    .option('-y, --yes', "do not ask before running commands from the repository's config")
    .option('--json', 'print the result as JSON')
    .action(async (file, words, options) =>
      (await import('../commands/plan-new.ts')).revise(file, words.join(' '), { ...program.opts(), ...options }),
    );
  for (const command of [create, revise]) withSandboxOptions(command);
  plan
    .command('follow')
    .description('follow a planner again, answer its questions, and see its result')
    .argument('[planner]', "its id, or part of its plan's path; by default the only one")
    .option('--json', 'print the result as JSON')
    .action(async (name, options) => (await import('../commands/plan-new.ts')).follow(name, options));
  plan
    .command('stop')
    .description('stop a planner, and keep its draft')
    .argument('[planner]', "its id, or part of its plan's path; by default the only one")
    .action(async (name) => (await import('../commands/plan-new.ts')).stop(name));
}
