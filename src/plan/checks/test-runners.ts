import { isCheckName, isCheckScript, isUnsafeName } from './check-names.ts';

/** Judges the words after a program's name. */
type Rule = (args: string[]) => boolean;

const always: Rule = () => true;
const subcommand = (...names: string[]): Rule => {
  const phrases = names.map((name) => name.split(' '));
  return (args) => phrases.some((words) => words.every((word, at) => args[at] === word));
};
const flagged =
  (...flags: string[]): Rule =>
  (args) =>
    args.some((arg) => flags.includes(arg));
const not =
  (rule: Rule): Rule =>
  (args) =>
    !rule(args);
const either =
  (...rules: Rule[]): Rule =>
  (args) =>
    rules.some((rule) => rule(args));
const both =
  (...rules: Rule[]): Rule =>
  (args) =>
    rules.every((rule) => rule(args));

/** Options of package managers and launchers that take the next word. */
const VALUE_OPTION =
  /^(?:--(?:filter|prefix|workspace|dir|cwd|project|directory|package|extra|group|with|python)|-[CFw])$/;

const script: Rule = (args) => isCheckScript(operands(args)[0] ?? '');
const launcher: Rule = (args) => isRunner(operands(args));
const launches =
  (...verbs: string[]): Rule =>
  (args) =>
    verbs.includes(operands(args)[0] ?? '') && launcher(operands(args).slice(1));
const packageScript: Rule = (args) => {
  const [first = '', ...rest] = operands(args);
  if (first === 'workspace') return packageScript(rest.slice(1));
  const [name = '', ...more] = /^run(?:-script)?$/.test(first) ? operands(rest) : [first, ...rest];
  // `npm ci` installs, and a runner named in place of a script keeps its own rule.
  return first !== 'ci' && (RUNNERS.has(name) && name !== 'test' ? isRunner([name, ...more]) : isCheckName(name));
};
const packageManager = either(packageScript, launches('exec', 'x'), subcommand('t'));
const targets =
  (valueOption: RegExp, isTarget: (name: string) => boolean, needsOne = true): Rule =>
  (args) => {
    const names = args.filter((arg, at) => !/^-|^\w+=|^\d+$/.test(arg) && !valueOption.test(args[at - 1] ?? ''));
    return (
      names.every((name) => isTarget(name) || name === 'clean') &&
      (names.some(isTarget) || (!needsOne && names.length === 0))
    );
  };
const make = targets(/^-[Cf]$/, (name) => name === 'all' || isCheckName(name), false);
const recipes = targets(/^(?:-d|--filter)$/, isCheckName);
const gradle = targets(
  /^(?:--tests|-p|-x)$/,
  (name) =>
    isCheckName(name.replace('Debug', '')) || (/(?:^|:)(?:assemble|detekt)/.test(name) && !/release/i.test(name)),
);
const maven = targets(/^-(?:pl|f|P)$/, (name) =>
  /^(?:test|verify|compile|test-compile|package|validate|\w+:check)$/.test(name),
);
const python: Rule = (args) =>
  args[0] === '-m' ? isRunner(args.slice(1)) : script(args) || subcommand('manage.py test', 'manage.py check')(args);
const inlineCode = flagged('-e', '--eval', '-p', '--print', '-c');
const cargo: Rule = (args) =>
  either(
    subcommand('test', 'build', 'check', 'clippy', 'nextest run', 'doc'),
    both(subcommand('fmt'), flagged('--check')),
  )(args[0]?.startsWith('+') ? args.slice(1) : args);

const TABLE: [string, Rule][] = [
  // JavaScript and TypeScript
  ['npm yarn', packageManager],
  ['pnpm', (args) => packageManager(args.filter((arg) => arg !== '-w'))],
  ['bun', either(packageManager, script)],
  // A name with a slash would be a package to download, not a script of the project.
  ['npx bunx pnpx uvx', both(launcher, (args) => RUNNERS.has(operands(args)[0] ?? ''))],
  [
    'jest mocha ava tap jasmine eslint oxlint stylelint markdownlint markdownlint-cli2 svelte-check knip',
    not(flagged('-w')),
  ],
  ['tsc vue-tsc tsgo', not(flagged('-w'))],
  ['vitest', not(either(subcommand('watch', 'dev', 'init', 'bench'), flagged('-w')))],
  ['biome', subcommand('check', 'lint', 'ci')],
  ['playwright', subcommand('test')],
  ['cypress', subcommand('run')],
  ['vite next nuxt astro ng', subcommand('build', 'lint', 'check', 'typecheck')],
  ['turbo', (args) => recipes(args[0] === 'run' ? args.slice(1) : args)],
  ['nx', subcommand('test', 'lint', 'build')],
  ['node tsx ts-node', both(not(inlineCode), either(flagged('--test', '--check'), script))],
  [
    'deno',
    either(
      subcommand('test', 'check', 'lint', 'fmt --check'),
      (args) => args[0] === 'task' && isCheckName(args[1] ?? ''),
    ),
  ],
  ['prettier black isort rustfmt', both(flagged('--check', '--check-only'), not(flagged('-w')))],
  // Python
  ['pytest py.test unittest mypy pyright basedpyright flake8 pylint py_compile compileall', always],
  ['tox nox', (args) => !args.some(isUnsafeName)],
  ['python python3', python],
  ['ruff', either(subcommand('check'), both(subcommand('format'), flagged('--check')))],
  ['ty', subcommand('check')],
  ['uv poetry pipenv pdm hatch rye pixi', launches('run')],
  // Go, Rust, C and other compiled languages
  ['go', both(subcommand('test', 'build', 'vet'), not(flagged('-exec', '-toolexec')))],
  ['golangci-lint', subcommand('run')],
  ['staticcheck ctest swiftlint', always],
  ['cargo', cargo],
  ['cmake', both(subcommand('--build'), not(flagged('install')))],
  ['meson', subcommand('test', 'compile')],
  ['zig swift dotnet bazel bazelisk stack cabal dune gleam', subcommand('test', 'build', 'runtest')],
  ['xcodebuild', both(flagged('test', 'build'), not(flagged('archive', 'install')))],
  ['dart flutter', subcommand('test', 'analyze')],
  // JVM
  ['gradle gradlew', gradle],
  ['mvn mvnw', maven],
  ['sbt lein', recipes],
  // Ruby, PHP and Elixir
  ['rspec phpunit pest phpstan psalm phpcs', always],
  ['rubocop standardrb', not(flagged('-a', '-A', '-x'))],
  ['bundle', launches('exec')],
  ['rails', subcommand('test')],
  ['ruby perl', both(not(inlineCode), script)],
  ['php', either(subcommand('artisan test', '-l'), launcher, script)],
  ['composer', packageScript],
  ['mix', subcommand('test', 'compile', 'credo', 'dialyzer', 'format --check-formatted')],
  // Any language
  ['make gmake ninja', make],
  ['just task rake mage', recipes],
  ['sh bash zsh', both(not(inlineCode), either(subcommand('-n'), script))],
  ['bats shellcheck yamllint hadolint', (args) => args.length > 0],
  ['actionlint', always],
  ['mise', launches('exec', 'x')],
  ['terraform tofu helm buf', subcommand('validate', 'lint', 'fmt -check')],
  ['test [', (args) => args.some((arg) => /^(?:-[defsxrL]|!?=)$/.test(arg))],
];
const RUNNERS = new Map(TABLE.flatMap(([names, rule]) => names.split(' ').map((name) => [name, rule] as const)));

/** Whether the words start a well-known test, build, lint or type-check runner, or a script named like one. */
export function isRunner([program = '', ...args]: string[]): boolean {
  const name = program.replace(
    /^(?:\.\/)?(?:(?:node_modules\/\.bin|vendor\/bin|\.?venv\/bin|bin)\/|(?=gradlew|mvnw))/,
    '',
  );
  const rule = RUNNERS.get(name.replace(/^python3\.\d+$/, 'python'));
  return rule ? rule(args) : isOwnScript(program);
}

/** A test's source file is only named, not run, where it stands alone. */
function isOwnScript(path: string): boolean {
  return (
    path.includes('/') && isCheckScript(path) && (path.startsWith('./') || /(?:\/[^./]+|\.(?:sh|bash))$/.test(path))
  );
}

/** The words from the first one that is neither an option nor an option's value. */
function operands(args: string[]): string[] {
  let at = 0;
  while (args[at]?.startsWith('-')) at += VALUE_OPTION.test(args[at] ?? '') ? 2 : 1;
  return args.slice(at);
}
