import { isPlaceholder, neverEnds } from './toolchain.ts';

// Sorts a project's named commands, from package.json or a Makefile, by their names and by what they run.

/** `steps` are its own shell commands, and `calls` the names of the other scripts that it runs. */
export interface Script {
  steps: string[];
  calls: string[];
  /** Those of its steps that only call another script with more arguments. */
  forwards?: string[];
}
export type Scripts = ReadonlyMap<string, Script>;

const SUBJECTS = 'check|lint|typecheck|types?|typings|tsc|format|fmt|prettier|eslint|style|vet|clippy|mypy|ruff';
const WORD = `(?:${SUBJECTS}|tests?|all|ci|verify|validate|fix|write|js|ts|css)`;
/** A bare `all` builds the project. */
const KNOWN_NAME = new RegExp(`^(?!all$)${WORD}(?:[:_-]${WORD})*$`);
const CHECK_NAME = new RegExp(`(?:^|[:_-])(?:${SUBJECTS}|verify|validate)(?:$|[:_-])`);
const FORMAT_NAME = /^(?:format|fmt)(?:[:_-](?:all|js|ts|css))?$|fix|write/;
const SLOW_NAME = /^(?:tests?[:_-])?(?:e2e|integration|acceptance|smoke)(?:[:_-]tests?)?$/;

const FIX_FLAG = /\s--(?:fix|write|apply)(?:-\w+)?(?:=true)?(?![\w=-])/;
const CHECK_FLAG = /\s--(?:check|list-different|diff|dry-run)\b|\b(?:prettier|gofmt)\b(?!.*\s-w\b).*\s-[cld]\b/;
const REWRITER = /\b(?:black|isort|ruff format|(?:cargo|go|deno|dprint)(?: \+\w+)? fmt|rustfmt)(?=\s|$)|\s-w(?=\s|$)/;
const LINTERS =
  'eslint|oxlint|biome|rome|xo|standard|tslint|stylelint|markdownlint(?:-cli2)?|(?:next|ng|deno|expo|vue-cli-service) lint|ruff|flake8|pylint|golangci-lint|go vet|clippy|rubocop|standardrb|swiftlint|ktlint';
const FORMATTERS =
  'prettier|oxfmt|dprint|sort-package-json|black|isort|autopep8|autoflake|yapf|gofmt|gofumpt|goimports|rustfmt|clang-format|shfmt|stylua|swiftformat|php-cs-fixer|(?:cargo|go|deno|zig|terraform|taplo)(?: \\+\\w+)? fmt|(?:mix|dotnet|dart) format';
const LINTER = programs(LINTERS);
const FIXER = programs(`${LINTERS}|${FORMATTERS}`);
const TEST_RUNNER = /\b(?:jest|vitest|mocha|ava|pytest|tox|(?:go|cargo|bun|playwright) test|cypress)\b|\s--test\b/;
/** These act on the world, or list faults and pass all the same. */
const NO_CHECK = /\b(?:publish|deploy|release|git (?:push|commit|add))(?=\s|$)|^gofmt -[ld] (?!.*-w)[^|&]*$/;

/**
 * `test` is the script that runs the tests, if one is known. In the result it may be a larger one that includes that.
 * No step is in two of the scripts that are chosen for one list.
 */
export function sortScripts(scripts: Scripts, test: string | undefined) {
  const stepsOf = (name: string) => allSteps(scripts, name);
  const ends = (name: string) => !stepsOf(name).every(isPlaceholder) && !stepsOf(name).some(neverEnds);
  const usable = [...scripts.keys()]
    .filter((name) => KNOWN_NAME.test(name) && !scripts.has(/^(.*)[:_-]ci$/.exec(name)?.[1] ?? ''))
    .filter((name) => ends(name) && !stepsOf(name).some((step) => NO_CHECK.test(step)))
    .filter((name) => !reachedFrom(scripts, name).some((called) => SLOW_NAME.test(called)))
    .sort((a, b) => stepsOf(b).length - stepsOf(a).length);
  const hasCheckFlag = (name: string) => stepsOf(name).some((step) => CHECK_FLAG.test(step));
  const rewrites = (name: string) =>
    reachedFrom(scripts, name).some((called) => FORMAT_NAME.test(called) && !hasCheckFlag(called)) ||
    stepsOf(name).some(isRewriting);
  const testSteps = test ? stepsOf(test) : [];
  const includesTests = (name: string) => test && testSteps.every((step) => stepsOf(name).includes(step));
  const runsTests = (name: string) => includesTests(name) || stepsOf(name).some((step) => TEST_RUNNER.test(step));

  const checkers = usable.filter((name) => !rewrites(name));
  const whole = checkers.find((name) => includesTests(name) && stepsOf(name).length > testSteps.length) ?? test;
  const others = checkers.filter((name) => CHECK_NAME.test(name) && !runsTests(name));
  // Under another name, a script may format and then go on to check.
  const onlyRewrites = (name: string) => FORMAT_NAME.test(name) || stepsOf(name).every(isRewriting);
  const fixers = usable.filter(
    (name) =>
      rewrites(name) && !hasCheckFlag(name) && !runsTests(name) && onlyRewrites(name) && runsOnlyFixers(scripts, name),
  );
  const lints = (name: string) => stepsOf(name).some(isLinter);
  const inTests = whole ? reachedFrom(scripts, whole) : [];
  return {
    test: whole,
    checks: withoutRepeats(scripts, others, whole),
    format: withoutRepeats(scripts, fixers),
    fixingLint: usable.find((name) => lints(name) && hasFixFlag(scripts, name)),
    hasLint: [...others, ...(whole ? [whole] : [])].some((name) => lints(name) || /lint/.test(name)),
    slow: [...scripts.keys()].filter((name) => SLOW_NAME.test(name) && ends(name) && !inTests.includes(name)),
  };
}

/** As a check, it would pass on edits that are then undone. */
export function hasFixFlag(scripts: Scripts, name: string): boolean {
  return allSteps(scripts, name).some((step) => FIX_FLAG.test(step));
}

/** A script's steps together with those of the scripts that it calls. */
export function allSteps(scripts: Scripts, name: string): string[] {
  return [...new Set(reachedFrom(scripts, name).flatMap((one) => scripts.get(one)?.steps ?? []))];
}

export function isLinter(command: string): boolean {
  return LINTER.test(command);
}

/** A name such as `fix` says too little: `npm audit fix` would change the dependencies before every check. */
function runsOnlyFixers(scripts: Scripts, name: string): boolean {
  const forwards = reachedFrom(scripts, name).flatMap((one) => scripts.get(one)?.forwards ?? []);
  const commands = allSteps(scripts, name)
    .filter((step) => !forwards.includes(step) && !isPlaceholder(step))
    .flatMap((step) => step.replace(/"[^"]*"|'[^']*'|\\;/g, '').split(/&&|\|\||;/))
    .filter((command) => !isPlaceholder(command) && !/^\s*cd\s/.test(command));
  return commands.length > 0 && commands.every((command) => FIXER.test(command));
}

/** Matches a command that runs one of these, also by its path or by a Makefile's variable of that name. */
function programs(names: string): RegExp {
  return new RegExp(`(?:^|[\\s/({])(?:${names})(?=[\\s)}@]|$)`, 'i');
}

function isRewriting(step: string): boolean {
  return FIX_FLAG.test(step) || (REWRITER.test(step) && !CHECK_FLAG.test(step));
}

function reachedFrom(scripts: Scripts, name: string): string[] {
  const names = new Set([name]);
  for (const caller of names) for (const called of scripts.get(caller)?.calls ?? []) names.add(called);
  return [...names];
}

function withoutRepeats(scripts: Scripts, names: readonly string[], first?: string): string[] {
  const taken = new Set(first ? allSteps(scripts, first) : []);
  return names.filter((name) => {
    // Two checks may well share what prepares them, such as a build.
    const steps = reachedFrom(scripts, name)
      .flatMap((one) => (KNOWN_NAME.test(one) ? (scripts.get(one)?.steps ?? []) : []))
      .filter((step) => !isPlaceholder(step));
    const all = allSteps(scripts, name);
    if (steps.some((step) => taken.has(step)) || all.every((step) => taken.has(step))) return false;
    for (const step of all) taken.add(step);
    return true;
  });
}
