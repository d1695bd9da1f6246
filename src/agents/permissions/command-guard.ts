import { basename } from 'node:path';
import {
  KLIQUE_NAMES,
  PUBLISHING_COMMANDS,
  PUBLISHING_REASON,
  STEERING_COMMANDS,
  STEERING_REASON,
} from './denied-commands.ts';

// Every CLI asks this before it runs a command. It reads the command's text, so it stops an agent that follows a
// plan's "push" step, but not a script that pushes.

const HERE_DOCUMENT = /(?<!<)<<-?\s*(['"]?)(\w+)\1(.*)\n(?:.*\n)*?\s*\2$/gm;
const TOKEN = /(?:'[^']*'|"(?:[^"\\]|\\[\s\S])*"|\\[\s\S]|[^\s'"\\;&|()`])+|[;&|()`\n]/g;
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\[\s\S])*)"|\\([\s\S])/g;
/** A word that may stand before a command: an assignment, a keyword, or a program that runs another. */
const PREFIX =
  /^(\w+=.*|env|command|exec|time|timeout|nice|nohup|setsid|sudo|xargs|npx|bunx|if|then|elif|else|while|until|do|!|\{)$/s;
const SHELL = /^(ba|da|z)?sh$/;
/** The programs that the rules are about, each with its options that take a value and come before a subcommand. */
const OPTIONS_WITH_VALUE = new Map([
  ['git', ['-C', '-c', '--git-dir', '--work-tree']],
  ['gh', ['-R', '--repo']],
  ['klique', ['-p', '--program']],
]);
const RULES = [
  ...PUBLISHING_COMMANDS.map((start) => ({ start, reason: PUBLISHING_REASON })),
  ...STEERING_COMMANDS.map((command) => ({ start: `klique ${command}`, reason: STEERING_REASON })),
];
const READING_GIT = ['status', 'diff', 'log', 'show', 'blame', 'ls-files', 'ls-tree', 'rev-parse', 'merge-base'];

/** Why an agent may not run this command line. Null when it may. */
export function refuseCommand(line: string): string | null {
  const commands = commandsIn(line).map((words) => `${words.join(' ')} `);
  const rule = RULES.find(({ start }) => commands.some((command) => command.startsWith(`${start} `)));
  return rule ? `${rule.start} is denied: ${rule.reason}` : null;
}

/** Whether all that the line does is to report, or to read from git. */
export function onlyReadsOrReports(line: string, bin: string): boolean {
  // Whatever a shell would expand or redirect could run or write anything.
  const unquoted = line.replace(QUOTED, (_, _single, double = '') =>
    /[$`]/.test(double.replace(/\\./gs, '')) ? '$' : '',
  );
  if (/[$`<>(){}#'"*?[]/.test(unquoted)) return false;
  return split(line).every(([program, ...args]) => {
    if (program === bin) return args[0] === 'report';
    if (program === 'cd') return true;
    const [action = '', ...rest] = args.slice(args[0] === '--no-pager' ? 1 : 0);
    return program === 'git' && READING_GIT.includes(action) && !rest.some((arg) => arg.startsWith('--output'));
  });
}

/** Each command's program and subcommands, without its options or what runs it. */
function commandsIn(line: string): string[][] {
  return split(line.replace(HERE_DOCUMENT, '$3')).flatMap((words) => {
    const first = words.findIndex((word, at) => !PREFIX.test(word) && !isPrefixOption(words, at));
    const [path = '', ...args] = first < 0 ? [] : words.slice(first);
    const program = programOf(path);
    if (program === 'eval') return commandsIn(args.join(' '));
    const script = SHELL.test(program) ? args.findIndex((arg) => /^-[a-z]*c$/.test(arg)) : -1;
    if (script >= 0) return commandsIn(args[script + 1] ?? '');
    const valued = OPTIONS_WITH_VALUE.get(program) ?? [];
    return [[program, ...args.filter((arg, at) => !arg.startsWith('-') && !valued.includes(args[at - 1] ?? ''))]];
  });
}

/** As in `timeout 60`, `npx --yes` and `env -u NAME`. */
function isPrefixOption(words: readonly string[], at: number): boolean {
  return at > 0 && (/^[-\d]/.test(words[at] ?? '') || words[at - 1] === '-u');
}

function programOf(path: string): string {
  const name = basename(path);
  return KLIQUE_NAMES.includes(name) || /^\$\{?KLIQUE_BIN\b/.test(path) ? 'klique' : name;
}

function split(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of line.match(TOKEN) ?? []) {
    if (/^[;&|()`\n]$/.test(token)) commands.push([]);
    else if (token !== '\\\n') commands.at(-1)?.push(token.replace(QUOTED, '$1$2$3'));
  }
  return commands.filter((words) => words.length > 0);
}
