import { EventEmitter } from 'node:events';
import { type Argument, type Command, Help, type Option } from 'commander';
import { alternatives, code, table } from './markdown.ts';

/** The page that explains a command. One that is not here needs no more than its help. */
const EXPLAINED_IN: Record<string, string> = {
  init: 'config.md#klique-init',
  doctor: 'config.md#klique-doctor',
  'plan check': 'plans.md#checking-a-plan',
  'plan new': 'planning.md',
  'plan revise': 'planning.md#revising-a-plan',
  run: 'running.md',
  do: 'one-off-jobs.md',
  'queue add': 'queue.md',
  answer: 'questions.md',
  attach: 'running.md#typing-to-an-agent',
  task: 'running.md#steering',
  note: 'running.md#steering',
  summary: 'summary.md',
  web: 'web.md',
  watch: 'watch.md',
  fix: 'pull-requests.md#acting-on-feedback',
  sync: 'pull-requests.md#after-a-merge',
  instance: 'instances.md',
  new: 'instances.md',
  review: 'review.md',
  clean: 'worktrees.md#cleaning-up',
  recover: 'recovery.md#saved-work',
  report: 'agents.md#any-program',
};

// Not the program's own Help, which may shorten its lists for a newcomer.
const help = new Help();

export function commandReference(program: Command): string[] {
  const commands = subcommandsOf(program);
  const run = commands.find((command) => command.name() === 'run');
  if (!run) throw new Error('Expected a command named run.');
  const groups = [...new Set(commands.map((command) => command.helpGroup()))].map((name) => ({
    title: name.replace(/:$/, ''),
    members: commands.filter((command) => command.helpGroup() === name),
  }));
  const link = (command: Command) => `[${command.name()}](#${nameOf(runnable(command)[0] ?? command, '-')})`;
  return [
    table(
      ['for', 'commands'],
      groups.map(({ title, members }) => [title, members.map(link).join(', ')]),
    ),
    '## klique',
    'With no command, klique opens [its screen](tui.md).',
    ...inputList([], optionsOf(program)),
    ...groups.flatMap(({ title, members }) => [
      `## ${title}`,
      ...members.flatMap(runnable).flatMap((command) => section(command, run)),
    ]),
  ];
}

function section(command: Command, run: Command): string[] {
  const options = optionsOf(command);
  const hasFlagsOfRun = command !== run && optionsOf(run).every((option) => isAmong(options, option));
  const page = EXPLAINED_IN[nameOf(command).replace('klique ', '')];
  const usage = code([nameOf(command), command.usage().replace(/\[(options|command)\] ?/g, '')].join(' ').trim());
  const lead = [
    `${usage}: ${prose(command.description())}.`,
    ...(hasFlagsOfRun ? ['It also takes the flags of [`klique run`](#klique-run).'] : []),
    ...(page ? [`[More](${page})`] : []),
  ];
  const own = hasFlagsOfRun ? options.filter((option) => !isAmong(optionsOf(run), option)) : options;
  const extra = textAfterHelp(command);
  return [
    `### ${nameOf(command)}`,
    lead.join(' '),
    ...inputList(command.registeredArguments, own),
    ...(extra ? [`\`\`\`\n${extra}\n\`\`\``] : []),
  ];
}

/** The arguments and the flags, under the headings that the help gives them. */
function inputList(operands: readonly Argument[], options: Option[]): string[] {
  const item = (name: string, input: Argument | Option) => `- ${code(name)}: ${meaningOf(input)}`;
  const flagsUnder = (heading?: string) =>
    options.filter((option) => option.helpGroupHeading === heading).map((option) => item(option.flags, option));
  const described = operands.filter(meaningOf).map((operand) => item(operand.name(), operand));
  const headings = new Set(options.flatMap((option) => option.helpGroupHeading ?? []));
  return [
    [...described, ...flagsUnder()].join('\n'),
    ...[...headings].flatMap((heading) => [heading, flagsUnder(heading).join('\n')]),
  ].filter(Boolean);
}

function meaningOf({ description, argChoices, defaultValue }: Argument | Option): string {
  const meaning = [prose(description), alternatives(argChoices?.map(code) ?? [])].filter(Boolean).join(': ');
  return defaultValue === undefined ? meaning : `${meaning} (default: ${defaultValue})`;
}

/** Sets flags, settings and paths as code. A renderer would take a bare `<topic>` for a tag. */
function prose(text: string): string {
  return text.replace(/(?<![\w-])--[a-z-]+|\b[a-z]+(?:_[a-z]+)+\b|[\w.]+\/[\w./<>-]*[\w>]|<\w+>/g, code);
}

function textAfterHelp(command: Command): string {
  let text = '';
  if (command instanceof EventEmitter) command.emit('afterHelp', { command, write: (more: string) => (text += more) });
  return text.replace(/^\n+|\n+$/g, '');
}

/** A command with neither flags nor arguments, such as `plan`, only groups its subcommands. */
function runnable(command: Command): Command[] {
  const subcommands = subcommandsOf(command);
  const onlyGroups = subcommands.length > 0 && command.options.length + command.registeredArguments.length === 0;
  return [...(onlyGroups ? [] : [command]), ...subcommands.flatMap(runnable)];
}

function nameOf(command: Command, separator = ' '): string {
  return command.parent ? `${nameOf(command.parent, separator)}${separator}${command.name()}` : command.name();
}

const subcommandsOf = (command: Command) => help.visibleCommands(command).filter((one) => one.name() !== 'help');
const optionsOf = (command: Command) => command.options.filter(({ hidden }) => !hidden);
const isAmong = (options: Option[], { flags }: Option) => options.some((option) => option.flags === flags);
