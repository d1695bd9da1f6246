import * as z from 'zod';
import { parseJson } from '../text/json.ts';
import { allCommands, parseScript } from '../text/shell-script.ts';
import { baseName } from './file-roles.ts';

// What a check's command leads to: package scripts, make targets and the project's own scripts.

const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all2?)$/;
const INTERPRETER = /^(?:(?:ba|z|da)?sh|node|tsx|bun|python[\d.]*|ruby|perl)$/;
const CHECK_NAME = /test|spec|check|verif|valid|lint|smoke|(?:^|[^a-z])ci(?:[^a-z]|$)/i;
const TEST_WORD =
  /(?:^|[^a-z])(?:tests?|specs?|jest|vitest|pytest|unittest|nextest|mocha|ava|tap|bats|rspec|phpunit|ctest|tox)(?:[^a-z]|$)/i;
const OTHER_PROGRAM =
  /^(?:test|\[|!|grep|rg|cat|ls|diff|cmp|echo|touch|cd|git|tsc|eslint|biome|prettier|ruff|mypy|gofmt)$/;
/** With such a line, a later step may not run, or its failure may not count. */
const DISARMS = /\|\||^\s*(?:exit|return|true|trap|:|-|set \+e|exec\b)|;\s*(?:exit|true|:)|^\.IGNORE|^SHELL|^MAKEFLAGS/;
const scriptsSchema = z.object({ scripts: z.record(z.string(), z.string()) }).catch({ scripts: {} });

export type ReadFile = (path: string) => Promise<string | null>;

/** The names that a command comes to use. Where a workspace has several scripts of one name, all count. */
export interface Reach {
  scripts: Set<string>;
  targets: Set<string>;
  /** The project's own scripts, by their paths. */
  files: Set<string>;
  words: Set<string>;
}

export function looksLikeTests(command: string): boolean {
  return allCommands(command).some(
    ([program = '', ...args]) => !OTHER_PROGRAM.test(program) && TEST_WORD.test([program, ...args].join(' ')),
  );
}

/** A check that makes what a later one runs. */
export function looksLikeBuild(command: string): boolean {
  return (
    !looksLikeTests(command) &&
    /\b(?:build|compile)\b|^(?:make|(?:npx )?tsc)$/.test(command) &&
    !/^(?:go|cargo) /.test(command)
  );
}

function isMakefile(path: string): boolean {
  return /^(?:GNUmakefile|[Mm]akefile|\.?[Jj]ustfile)$/.test(baseName(path));
}

/** Whether `stepsIn` might find something in this file. */
export function mayHoldSteps(path: string): boolean {
  return baseName(path) === 'package.json' || isMakefile(path) || isCheckScript(path);
}

export async function reachOf(command: string, read: ReadFile): Promise<Reach> {
  const reach: Reach = { scripts: new Set(), targets: new Set(), files: new Set(), words: new Set() };
  const seen = new Set<string>();
  const queue = [{ source: command, folder: '' }];
  const follow = async (path: string, folder: string) => {
    for (const [name, lines] of stepsIn(path, await read(path), reach)) {
      if (!seen.has(`${path} ${name}`)) queue.push({ source: lines.join('\n').replaceAll('$(MAKE)', 'make'), folder });
      seen.add(`${path} ${name}`);
    }
  };
  for (const { source, folder: start } of queue) {
    let folder = start;
    for (const words of allCommands(source)) {
      const at = words.findIndex((word) => !/^\w+=|^(?:env|npx|cross-env|time|uv|poetry|pdm|pipenv|run)$/.test(word));
      const [program = '', ...args] = words.slice(Math.max(at, 0)).map((word) => word.replace(/^@/, ''));
      const operands = args.filter((arg) => !arg.startsWith('-'));
      for (const word of words) reach.words.add(baseName(word));
      const inside = (name: string) => `${folder}${name}`.replace(/(^|\/)\.\//g, '$1');
      if (program === 'cd') folder = inside(`${operands[0] ?? '.'}/`).replace(/\/+/g, '/');
      else if (PACKAGE_MANAGER.test(program)) {
        for (const name of operands) reach.scripts.add(name === 't' ? 'test' : name);
        await follow(inside('package.json'), folder);
      } else if (/^(?:g?make|just)$/.test(program)) {
        for (const name of operands) reach.targets.add(name);
        for (const name of ['Makefile', 'makefile', 'justfile']) await follow(inside(name), folder);
      } else {
        const path = inside((INTERPRETER.test(program) ? operands[0] : program.includes('/') && program) || '');
        if (!isCheckScript(path)) continue;
        reach.files.add(path);
        if (/\.(?:ba)?sh$|\/[^.]*$/.test(path)) await follow(path, folder);
      }
    }
  }
  return reach;
}

/** The lines of a file that a check comes to run, by the script or target that has them. A script's name is ''. */
export function stepsIn(path: string, text: string | null, reach: Reach): Map<string, string[]> {
  if (text === null) return new Map();
  if (isMakefile(path)) return makeSteps(text, reach.targets);
  if (baseName(path) !== 'package.json') return new Map(reach.files.has(path) ? [['', linesOf(text)]] : []);
  const { scripts } = scriptsSchema.parse(parseJson(text));
  const isRun = (name: string) =>
    [...reach.scripts].some((run) => run === name || (run.endsWith('*') && name.startsWith(run.replace(/\*+$/, ''))));
  const steps = Object.keys(scripts)
    .filter(isRun)
    .map((name): [string, string[]] => {
      const parts = [`pre${name}`, name, `post${name}`].flatMap((one) => scripts[one] ?? []);
      return [name, parts.flatMap((part) => part.split('&&').map((step) => step.trim()))];
    });
  return new Map(steps);
}

/** Whether the new lines run all that the old ones did, and at most more besides. */
export function onlyExtends(before: readonly string[], after: readonly string[]): boolean {
  const added = after.filter((line) => !before.includes(line));
  const isKept = (line: string) => after.includes(line) || added.some((other) => namesMoreFiles(line, other));
  return before.every(isKept) && !added.some((line) => DISARMS.test(line));
}

/** A runner that is given no file runs them all, so only a list that exists can be made longer. */
function namesMoreFiles(before: string, after: string): boolean {
  const [old = [], now = []] = [before, after].map(
    (line) => parseScript(line)[0]?.parts.flatMap(({ words }) => words) ?? [],
  );
  const isFile = (word: string) => /^[^-].*[./]/.test(word);
  const isList = old.slice(1).some(isFile) || /^\w+\s*[:+?]?=|^needs /.test(before);
  return (
    isList &&
    old.every((word) => now.includes(word)) &&
    now.every((word) => old.includes(word) || !word.startsWith('-'))
  );
}

/** Follows the prerequisites that are checks themselves. How the project is built is its code, and no check. */
function makeSteps(text: string, targets: ReadonlySet<string>): Map<string, string[]> {
  const lines = text.replace(/\\\r?\n\s*/g, ' ').split('\n');
  const steps = new Map<string, string[]>();
  const wanted = new Set(targets);
  for (const target of wanted) {
    let isInRule = false;
    const own: string[] = [];
    for (const line of lines) {
      const [, names, needs = ''] = /^([^\s:=#][^:=]*)::?(?!=)(.*)/.exec(line) ?? [];
      if (/^[^\s#]/.test(line)) isInRule = names?.split(/\s+/).includes(target) ?? false;
      if (!isInRule) continue;
      const checks = needs
        .replace(/#.*/, '')
        .split(/\s+/)
        .filter((name) => CHECK_NAME.test(name));
      for (const name of checks) wanted.add(name);
      if (names === undefined) own.push(...linesOf(line).filter((step) => !/^@?echo [^&;|]*$/.test(step)));
      else if (checks.length > 0) own.push(`needs ${checks.join(' ')}`);
    }
    const isUsed = (name: string) =>
      /^(?:\.IGNORE|SHELL|MAKEFLAGS)$/.test(name) || (CHECK_NAME.test(name) && own.some((step) => step.includes(name)));
    const variables = lines.filter(
      (line) =>
        isUsed(/^(?:export )?([\w.]+)\s*(?:[:+?]?=|:\s*$)/.exec(line)?.[1] ?? '') && !line.startsWith(`${target}:`),
    );
    if (own.length > 0) steps.set(target, [...variables.map((line) => line.trim()), ...own]);
  }
  return steps;
}

function isCheckScript(path: string): boolean {
  return CHECK_NAME.test(baseName(path)) && /^[^.]*$|\.(?:(?:ba)?sh|[cm]?[jt]s|py|rb|pl)$/.test(baseName(path));
}

function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => (/^\s*(?:#|$)/.test(line) ? [] : line.trim()));
}
