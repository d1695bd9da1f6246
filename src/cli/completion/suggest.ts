import type { Argument, Command, Option } from 'commander';
import type { Name, NameSource, Typed } from '../../client/views/index.ts';
import { client } from '../../startup/local-client.ts';

type Source = NameSource | 'files';

/** The key is "COMMAND NAME" or just NAME, where NAME is that of an argument or of an option's value. */
const SOURCES: Record<string, Source[]> = {
  plan: ['plans', 'runs', 'files'],
  'revise plan': ['plans', 'files'],
  'remove plan': ['queued'],
  folder: ['files'],
  file: ['files'],
  id: ['tasks'],
  'run id': ['tasksToRun'],
  'attach id': ['tasks', 'instances'],
  'diff id': ['tasks', 'instances'],
  'recover id': ['saved'],
  'run n': ['sectionsToRun'],
  'diff n': ['sections'],
  'note n': ['notes'],
  pr: ['sections'],
  'id-or-choice': ['questions', 'choices'],
  choice: ['choices'],
  title: ['instances'],
  'new title': [],
  'instance-or-branch': ['instances', 'refs'],
  ref: ['refs'],
  '--profile': ['profiles'],
  '--on': ['hosts'],
};

/** What may come next, read from the definitions that parse the command line. With `takesFile`, so may a file. */
export async function suggest(root: Command, before: readonly string[], current: string) {
  const { command, operands, values, waiting, takesFlags } = parseTyped(root, before);
  const typedAs = (name: string) => operands[command.registeredArguments.findIndex((one) => one.name() === name)];
  const typed = { plan: values.get('--plan') ?? typedAs('plan'), question: typedAs('id-or-choice') };
  if (waiting) return valuesFor(command, waiting, typed);

  const help = command.createHelp();
  if (takesFlags && current.startsWith('-')) {
    const joined = current.includes('=') && optionNamed(command, current.slice(0, current.indexOf('=')));
    if (!joined)
      return withoutFiles(help.visibleOptions(command).map(({ long = '', description }) => [long, description]));
    const { names, takesFile } = await valuesFor(command, joined, typed);
    return { names: names.map(([value, description]): Name => [`${joined.long}=${value}`, description]), takesFile };
  }
  if (command.commands.length > 0 && operands.length === 0)
    return withoutFiles(help.visibleCommands(command).map((one) => [one.name(), one.description()]));
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands.length] ?? (last?.variadic ? last : undefined);
  return argument ? valuesFor(command, argument, typed) : withoutFiles([]);
}

function parseTyped(root: Command, words: readonly string[]) {
  const operands: string[] = [];
  const values = new Map<string | undefined, string>();
  let command = root;
  let waiting: Option | undefined;
  let takesFlags = true;
  for (const word of words) {
    if (waiting) {
      values.set(waiting.long, word);
      waiting = undefined;
    } else if (takesFlags && word.startsWith('-')) {
      const [, flag = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
      const option = optionNamed(command, flag);
      takesFlags = word !== '--';
      if (value !== undefined) values.set(option?.long, value);
      else if (option?.required) waiting = option;
    } else {
      const inner = operands.length === 0 && command.commands.find((one) => one.name() === word);
      if (inner) command = inner;
      else if (word !== 'help' || command.commands.length === 0) operands.push(word);
    }
  }
  return { command, operands, values, waiting, takesFlags };
}

function optionNamed({ options }: Command, flag: string): Option | undefined {
  return options.find(({ long, short }) => flag === long || flag === short);
}

async function valuesFor(command: Command, slot: Argument | Option, typed: Typed) {
  if (slot.argChoices) return withoutFiles(slot.argChoices.map((choice) => [choice, '']));
  const [name, flag] = 'flags' in slot ? [/[<[](.+)[>\]]/.exec(slot.flags)?.[1], slot.long] : [slot.name()];
  const sources = SOURCES[`${command.name()} ${name}`] ?? SOURCES[flag ?? ''] ?? SOURCES[name ?? ''] ?? [];
  // A key press is no place for an error message. The command itself will give it.
  const lists = sources.map((source) => (source === 'files' ? [] : client.names(source, typed).catch(() => [])));
  const all = (await Promise.all(lists)).flat();
  const seen = new Set<string>();
  const names = all.filter(([name]) => !seen.has(name) && seen.add(name));
  return { names, takesFile: sources.includes('files') };
}

function withoutFiles(names: Name[]) {
  return { names, takesFile: false };
}
