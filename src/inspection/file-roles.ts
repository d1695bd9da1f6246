// What a file is for, told from its path alone.

const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|__snapshots__|__mocks__|testdata|e2e|[\w-]+[-_.]tests?)\//i;
/** A `specs/` folder holds designs as often as tests. */
const SPEC_FOLDER = /(?:^|\/)specs?\/.*\.(?:rb|[cm]?[jt]sx?|py|lua|cr|sh)$/;
const TEST_NAME =
  /[._-](?:test|spec|test-d)\.\w+$|^tests?(?:[_-].+)?\.(?:[cm]?[jt]sx?|py|rb|rs|sh|php|lua|c|cc|cpp)$|[a-z]Tests?\.(?:java|kt|cs|swift|php|scala)$|\.(?:snap|bats)$/;
const TEST_SUPPORT =
  /(?:^|\/|[_.-])(?:fixtures?|testdata|data|snapshots?|mocks?|helpers?|support|utils?|common)(?:__)?[/._]|__init__\.py$/i;
const PROGRAM = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|sh|bash|bats|java|kt|cs|swift|php|scala|exs?|lua|c|cc|cpp|pl|t|dart)$/;
const PROSE = /\.(?:mdx?|rst|adoc)$|(?:^|\/)(?:LICENSE|CHANGELOG|CHANGES|AUTHORS|NOTICE|README)[^/]*$|^docs?\//i;
const LOCKFILE =
  /[.-]lock(?:b|file|\.json|\.ya?ml|\.hcl)?$|^(?:npm-shrinkwrap\.json|go\.(?:work\.)?sum|Package\.resolved)$/;

/** Settings of test runners, and of what starts them. */
const TEST_SETTINGS =
  /^(?:(?:jest|vitest|playwright|cypress|ava|karma|wdio)\.(?:config|conf|setup|workspace)\.[\w.]+|setupTests\.\w+|\.mocharc\.\w+|\.?pytest\.(?:ini|toml)|tox\.ini|(?:conftest|noxfile|sitecustomize)\.py|\.rspec|phpunit\.xml(?:\.dist)?|nextest\.toml|\.npmrc|bunfig\.toml)$/;

/** Settings of other checks, by the programs that read them. */
const TOOL_SETTINGS: [program: RegExp, file: RegExp][] = [
  [/^(?:vue-)?tsc$|^tsgo$/, /^[jt]sconfig.*\.json$/],
  [/^vitest$/, /^vite\.config\.\w+$/],
  [/^eslint$/, /^(?:eslint\.config\.\w+|\.eslint(?:rc.*|ignore))$/],
  [/^biome$/, /^biome\.jsonc?$/],
  [/^prettier$/, /^\.prettier(?:rc.*|ignore)$/],
  [/^ruff$/, /^\.?ruff\.toml$/],
  [/^(?:mypy|flake8|pyright)$/, /^(?:\.?mypy\.ini|\.flake8|pyrightconfig\.json)$/],
  [/^golangci-lint$/, /^\.golangci\.\w+$/],
];

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** A test, or what only tests use. */
export function isTestFile(path: string): boolean {
  return TEST_FOLDER.test(path) || SPEC_FOLDER.test(path) || TEST_NAME.test(baseName(path));
}

/** A file that a runner would run, as opposed to a fixture or a helper. */
export function holdsTests(path: string): boolean {
  return isTestFile(path) && PROGRAM.test(path) && (TEST_NAME.test(baseName(path)) || !TEST_SUPPORT.test(path));
}

export function isTestSettings(path: string): boolean {
  return TEST_SETTINGS.test(baseName(path)) || path.endsWith('.cargo/config.toml');
}

/** Matches the programs that read this file. Null if it is no tool's settings. */
export function readersOf(path: string): RegExp | null {
  return TOOL_SETTINGS.find(([, file]) => file.test(baseName(path)))?.[0] ?? null;
}

export function isCiSettings(path: string): boolean {
  return /^\.(?:github|gitea|forgejo)\/workflows\/|^\.gitlab-ci\.yml$|^\.circleci\/config\.yml$/.test(path);
}

export function isProse(path: string): boolean {
  return PROSE.test(path);
}

export function isLockfile(path: string): boolean {
  return LOCKFILE.test(baseName(path));
}

/** What a source file and its tests have in common: `parse` for `lib/parse.js` and for `tests/test_parse.py`. */
export function stemOf(path: string): string {
  const [name = '', folder = ''] = path.split('/').reverse();
  const stem = name.replace(/(?<=.)\..*$/, '').replace(/^tests?[_-]|[_-](?:test|spec)s?$|(?<=[a-z])Tests?$/, '');
  return (/^(?:index|mod|__init__)$/.test(stem) ? folder : stem).toLowerCase().replace(/[_-]/g, '');
}
