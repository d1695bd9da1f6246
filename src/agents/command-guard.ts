import { basename } from 'node:path';
import { OUTWARD_COMMANDS } from './outward.ts';

// For CLIs that have no permission rules of their own. This reads a command's text, so it stops an agent that follows
// a plan's "push" step, but not a script that pushes.

const HERE_DOCUMENT = /(?<!<)<<-?\s*(['"]?)(\w+)\1(.*)\n(?:.*\n)*?\s*\2$/gm;
const TOKEN = /(?:'[^']*'|"(?:[^"\\]|\\[\s\S])*"|\\[\s\S]|[^\s'"\\;&|()`])+|[;&|()`\n]/g;
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\[\s\S])*)"|\\([\s\S])/g;
const PREFIX = /^(\w+=.*|env|command|exec|time|nohup|sudo|if|then|else|do|!|\{)$/s;
const GIT_OPTIONS_WITH_VALUE = ['-C', '-c', '--git-dir', '--work-tree'];
const READING_GIT = ['status', 'diff', 'log', 'show', 'blame', 'ls-files', 'ls-tree', 'rev-parse', 'merge-base'];

/** Why a command line that pushes, merges or opens a pull request may not run. Null for any other. */
export function refuseOutward(line: string): string | null {
  const commands = commandsIn(line).map((words) => `${words.join(' ')} `);
  const found = OUTWARD_COMMANDS.find((outward) => commands.some((command) => command.startsWith(`${outward} `)));
  return found
    ? `${found} is denied: klique itself pushes, merges and opens pull requests. Leave that step out.`
    : null;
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

/** Each command's words, without what may come before the program or before git's subcommand. */
function commandsIn(line: string): string[][] {
  return split(line.replace(HERE_DOCUMENT, '$3')).flatMap((words) => {
    const start = words.findIndex((word) => !PREFIX.test(word));
    const [path = '', ...args] = start < 0 ? [] : words.slice(start);
    const program = basename(path);
    if (/^(ba|z)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? '')) return commandsIn(args[1] ?? '');
    while (program === 'git' && args[0]?.startsWith('-'))
      args.splice(0, GIT_OPTIONS_WITH_VALUE.includes(args[0]) ? 2 : 1);
    return [[program, ...args]];
  });
}

function split(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of line.match(TOKEN) ?? []) {
    if (/^[;&|()`\n]$/.test(token)) commands.push([]);
    else if (token !== '\\\n') commands.at(-1)?.push(token.replace(QUOTED, '$1$2$3'));
  }
  return commands.filter((words) => words.length > 0);
}
