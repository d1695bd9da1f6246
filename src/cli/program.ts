import { Command } from 'commander';
import { enterFolder } from '../startup/folder.ts';
import { defineForAgents } from './definitions/for-agents.ts';
import { defineGettingStarted } from './definitions/getting-started.ts';
import { defineInstances } from './definitions/instances.ts';
import { definePlans } from './definitions/plans.ts';
import { definePullRequests } from './definitions/pull-requests.ts';
import { defineQueue } from './definitions/queue.ts';
import { defineRun } from './definitions/run.ts';
import { defineSteering } from './definitions/steering.ts';
import { defineUpkeep } from './definitions/upkeep.ts';
import { defineWeb } from './definitions/web.ts';
import { runTyped } from './run-typed.ts';

// The build fills this in.
declare const KLIQUE_VERSION: string;

// The last lines of the help are the ones that stay on a terminal.
const FIRST_STEPS = `
Each command has its own --help. To begin, in your repository:
  klique init              once
  klique do "SMALL JOB"    or klique plan new "IDEA", and then klique run
  klique                   the screen: watch the agents, and answer questions`;

// Each command's code is loaded only when it runs.

export const program = new Command('klique')
  .description('Turns a markdown plan into checked, reviewed commits, built by your own coding agents.')
  .version(KLIQUE_VERSION)
  .enablePositionalOptions()
  .showSuggestionAfterError()
  .showHelpAfterError('Add --help to see how it is used.')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .usage('[-C <folder>] [[-p <command>] [--autoyes] | <command> ...]')
  // With each command's arguments in the list, 80 columns leave no space for what it does.
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .addHelpText('after', FIRST_STEPS)
  .option('-C <folder>', 'work as if klique had been started in that folder')
  .option('-p, --program <command>', 'for the screen: the agent to run, in place of default_program')
  .option('--autoyes', "for the screen: approve new ad-hoc instances' permission requests");

export function runCommandLine(): Promise<void> {
  return runTyped(dispatch);
}

/** With an action of its own, the root would take a misspelt command for an argument, and suggest nothing. */
async function dispatch(): Promise<void> {
  const args = process.argv.slice(2);
  const { operands, unknown } = program.parseOptions(args);
  const { C: folder } = program.opts<{ C?: string }>();
  if (folder !== undefined) enterFolder(folder);
  if (operands.length + unknown.length === 0) await (await import('../tui/main.ts')).openTui(program.opts());
  else await program.parseAsync();
}

program.commandsGroup('Getting started:');
defineGettingStarted(program);

program.commandsGroup('Building:');
defineRun(program);
definePlans(program);
defineQueue(program);

program.commandsGroup('Following and steering:');
defineSteering(program);
defineWeb(program);

program.commandsGroup('Pull requests:');
definePullRequests(program);

program.commandsGroup('Ad-hoc instances:');
defineInstances(program);

program.commandsGroup('Upkeep:');
defineUpkeep(program);

program.commandsGroup('For agents:');
defineForAgents(program);

// Last, or each command with subcommands would take over this one's group.
program.commandsGroup('Getting started:').helpCommand(true);
addUsageToErrors(program);

/** "missing required argument" says little without the form that is wanted. */
function addUsageToErrors({ commands }: Command, path = 'klique'): void {
  for (const command of commands) {
    const name = `${path} ${command.name()}`;
    if (command.registeredArguments.some(({ required }) => required))
      command.showHelpAfterError(`Usage: ${name} ${command.usage()}\nAdd --help to see more.`);
    addUsageToErrors(command, name);
  }
}
