import { basename } from 'node:path';
import { allCommands } from '../../text/shell-script.ts';
import { DENIED, KLIQUE_NAMES, REVIEWER } from './rules.ts';

// Every CLI asks the guard before it runs a command. The guard reads only the command's text, so it stops an agent
// that follows a plan's "push" step, but not a script that pushes.

/** A word that may stand before a command: an assignment, a keyword, or a program that runs another. */
const PREFIX =
  /^(\w+=.*|env|command|exec|time|timeout|nice|nohup|setsid|sudo|xargs|npx|bunx|if|then|elif|else|while|until|do|!|\{)$/s;
const SHELL = /^(ba|da|z)?sh$/;
/** A line with nothing for a shell to expand or redirect, either of which could run or write anything. */
const LITERAL = /^(?:'[^']*'|"(?:[^"\\$`]|\\.)*"|\\.|[^$`<>(){}#'"*?[\\])*$/s;

/** Why an agent may not run this command line. Null when it may. */
export function whyDenied(line: string): string | null {
  const commands = unwrapCommands(line);
  for (const { program, valueOptions, subcommands, reason } of DENIED) {
    const calls = commands
      .filter((command) => command.program === program)
      .map(({ args }) => args.filter((arg, at) => !arg.startsWith('-') && !valueOptions.includes(args[at - 1] ?? '')));
    const denied = subcommands.find((name) => calls.some((words) => startsWith(words, name)));
    if (denied) return `${program} ${denied} is denied: ${reason}`;
  }
  return null;
}

export function onlyReports(line: string, bin: string): boolean {
  const commands = allCommands(line);
  return LITERAL.test(line) && commands.length > 0 && commands.every((words) => reports(words, bin));
}

export function reviewerMayRun(line: string, bin: string): boolean {
  const reads = (words: string[]) =>
    REVIEWER.commands.some((command) => startsWith(words, command)) &&
    !words.some((word) => word.startsWith(REVIEWER.writingOption));
  return LITERAL.test(line) && allCommands(line).every((words) => reports(words, bin) || reads(words));
}

function reports(words: readonly string[], bin: string): boolean {
  return words[0] === bin && words[1] === 'report';
}

function startsWith(words: readonly string[], command: string): boolean {
  return command.split(' ').every((word, at) => words[at] === word);
}

/** The commands that a line runs, seen through wrappers such as `env`, `eval` and `sh -c`. */
function unwrapCommands(line: string): { program: string; args: string[] }[] {
  return allCommands(line).flatMap((words) => {
    const first = words.findIndex((word, at) => !PREFIX.test(word) && !isPrefixOption(words, at));
    const [path = '', ...args] = first < 0 ? [] : words.slice(first);
    const isKlique = KLIQUE_NAMES.includes(basename(path)) || /^\$\{?KLIQUE_BIN\b/.test(path);
    const program = isKlique ? 'klique' : basename(path);
    if (program === 'eval') return unwrapCommands(args.join(' '));
    const script = SHELL.test(program) ? args.findIndex((arg) => /^-[a-z]*c$/.test(arg)) : -1;
    return script >= 0 ? unwrapCommands(args[script + 1] ?? '') : [{ program, args }];
  });
}

/** Whether the word belongs to a wrapper, as in `timeout 60`, `npx --yes` and `env -u NAME`. */
function isPrefixOption(words: readonly string[], at: number): boolean {
  return at > 0 && (/^[-\d]/.test(words[at] ?? '') || words[at - 1] === '-u');
}
