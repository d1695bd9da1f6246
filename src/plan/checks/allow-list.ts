import type { SimpleCommand, Statement } from '../../text/shell-script.ts';
import { isRunner } from './test-runners.ts';

/** `command` is empty for a statement that only changes folder. */
type Verdict = { command: string } | { reason: string };

export const MAX_COMMAND_CHARS = 2000;
const MAX_FOLDER_CHARS = 200;

const HARMLESS_VARIABLE =
  /^(?:CI|TZ|LANG|LC_ALL|NO_COLOR|FORCE_COLOR|CGO_ENABLED|GOOS|GOARCH|GOWORK|GOTOOLCHAIN|PYTHONPATH|RUST_BACKTRACE|RUST_LOG|RUSTDOCFLAGS)=|^(?:NODE|RAILS|MIX|APP)_ENV=test$/;
const WORD_RULES: [RegExp, string][] = [
  [/^(?:[\w-]+=|-[A-Za-z])?(?:\/(?!dev\/null$)|~|[A-Za-z]:[\\/])/, 'uses an absolute path'],
  [/:\/\//, 'uses a network address'],
  [/^(?:\.\.\.|…|\[[\w -]+\]|\{\{?\w+\}\}?)$|path\/to\/|\bYOUR_|<[\w -]+>/, 'holds a placeholder'],
  [
    /^--?(?:watch(?:All)?|ui|debug|headed|open|interactive|inspect(?:-brk)?|pdb|looponfail|continuous|serve|fuzz)(?:=(?!false)|$)/,
    'keeps running or waits for a person',
  ],
  [
    /^--?(?:fix(?:-\w+)?|write|apply(?:-unsafe)?|u|update(?:-?\w+)?|test-update-snapshots|snapshot-update|auto-?correct(?:-all)?|bless|init|in-place)(?:=|$)|^UPDATE\w*=/,
    'changes files',
  ],
  [/^--(?:include-)?ignored$|^--run-?(?:live|network|manual)$/, 'runs tests that the project keeps switched off'],
  [/^--(?:push|publish|deploy)\b/, 'pushes or publishes'],
];

const ANY_WORD_RULE = new RegExp(WORD_RULES.map(([pattern]) => pattern.source).join('|'));

/** The folder in which a statement starts. */
export interface Position {
  /** The subfolder that the plan's paths are relative to, in which each check is started. */
  home: string;
  /** A path below `home`, or below the worktree's root once an absolute `cd` has led there. */
  folder: string;
  isRooted: boolean;
}

/** The statement as a check that is safe to run, or the reason why it is none. */
export function applyAllowList(statement: Statement, position: Position, repoName: string | undefined): Verdict {
  if (statement.text.length > MAX_COMMAND_CHARS) return { reason: 'too long to be a check' };
  const parts = withoutPager(statement.parts);
  const kept: string[] = [];
  let here = position;
  let start = position;
  for (const [index, part] of parts.entries()) {
    const operator = index < parts.length - 1 || part === statement.parts.at(-1) ? part.operator : '';
    const reason = syntaxProblem(part, operator) ?? (part.words[0] === 'cd' ? null : commandProblem(part, here.folder));
    if (reason) return { reason };
    if (part.words[0] !== 'cd') {
      kept.push(part.text.replace(/ 2>&1$/, ''));
      continue;
    }
    const next = positionAfter(part, here, repoName);
    if (next === null) return { reason: 'changes to a folder outside the worktree' };
    if (kept.length === 0) start = next;
    else if (!isAbsolute(part.words[1] ?? '')) kept.push(part.text);
    else kept.push(cd(`${here.isRooted ? '' : wayUp(here.home)}${wayUp(here.folder)}${next.folder}` || '.'));
    here = next;
  }
  return { command: kept.length === 0 ? '' : startingAt(start, kept.join(' && ')) };
}

/** Puts before the command the `cd`s that lead from the plan's own folder to this position. */
export function startingAt({ home, folder, isRooted }: Position, command: string): string {
  return [...[isRooted ? wayUp(home) : '', folder].filter(Boolean).map(cd), command].join(' && ');
}

/** The position after a `cd`. Null when it leaves the worktree. */
export function positionAfter({ words, syntax }: SimpleCommand, from: Position, repoName?: string): Position | null {
  const [, target, ...extra] = words;
  if (!target || syntax || extra.length > 0 || /^-|[*?{[\n]|path\/to\//.test(target.replace(/^\/path\/to/, '')))
    return null;
  let path = `${from.folder}/${target}`.split('/');
  if (isAbsolute(target)) {
    const root = repoName ? path.lastIndexOf(repoName) : -1;
    if (root < from.folder.split('/').length) return null;
    path = path.slice(root + 1);
    // Another worktree of the repository is the repository too.
    if (/^\.?worktrees$/.test(path[0] ?? '')) path = path.slice(2);
  }
  const folders: string[] = [];
  for (const name of path) {
    if (name === '..' && folders.pop() === undefined) return null;
    if (name !== '..' && name !== '.' && name !== '') folders.push(name);
  }
  const folder = folders.join('/');
  return folder.length <= MAX_FOLDER_CHARS ? { ...from, folder, isRooted: from.isRooted || isAbsolute(target) } : null;
}

export function wayUp(folder: string): string {
  return '../'.repeat(depthOf(folder));
}

/** Whether any part runs tests or a build, whatever else the statement does. */
export function holdsRunner({ text, parts }: Statement): boolean {
  if (text.length > MAX_COMMAND_CHARS) return false;
  return parts.some(({ words }) => isRunner(words.filter((word) => !/^\w+=/.test(word))));
}

/** `| tail` and `| head` only shorten the output, and would hide the exit status. */
function withoutPager(parts: SimpleCommand[]): SimpleCommand[] {
  const isPager = ({ words, syntax, operator }: SimpleCommand, index: number) =>
    /^(?:tail|head)$/.test(words[0] ?? '') && !syntax && /^\|?$/.test(operator) && parts[index - 1]?.operator === '|';
  return parts.slice(0, parts.findLastIndex((part, index) => !isPager(part, index)) + 1);
}

function syntaxProblem({ text, syntax }: SimpleCommand, operator: string): string | null {
  if (syntax === 'a redirect' && /<[\w -]+>/.test(text)) return 'holds a placeholder';
  if (syntax) return `uses ${syntax}`;
  if (/(?![\t\n])\p{Cc}/u.test(text)) return 'holds control characters';
  if (operator === '&') return 'runs in the background';
  return operator === '' || operator === '&&' ? null : `uses "${operator}", which can hide a failure`;
}

function commandProblem({ words, text }: SimpleCommand, folder: string): string | null {
  const program = words.findIndex((word) => !HARMLESS_VARIABLE.test(word));
  if (/^\w+=/.test(words[program] ?? '')) return 'sets an environment variable';
  if (!isRunner(words.slice(program))) return 'not a known test or build runner';
  const unquoted = text.replace(/"[^"]*"|'[^']*'/g, '');
  if (/ (?:and|then|or|to|the|should|from|—|→|->) /.test(unquoted)) return 'reads as prose, not as a command';
  const stepsUp = (word: string) => word.split(/[/=]/).filter((name) => name === '..').length;
  if (words.some((word) => word.includes('..') && stepsUp(word) > depthOf(folder)))
    return 'uses a path outside the worktree';
  if (!words.some((word) => ANY_WORD_RULE.test(word))) return null;
  return WORD_RULES.find(([pattern]) => words.some((word) => pattern.test(word)))?.[1] ?? null;
}

function isAbsolute(path: string): boolean {
  return /^(?:[/~]|[A-Za-z]:)/.test(path);
}

function depthOf(folder: string): number {
  return folder === '' ? 0 : folder.split('/').length;
}

export function cd(folder: string): string {
  return `cd ${/^[\w.@][\w./@-]*$/.test(folder) ? folder : `'./${folder.replaceAll("'", "'\\''")}'`}`;
}
