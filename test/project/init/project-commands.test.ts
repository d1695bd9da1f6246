import { expect, test } from 'vitest';
import { findProjectCommands } from '../../../src/project/init/project-commands.ts';
import { folderWith } from '../../support/folder-with.ts';

const node = (scripts, more = {}) => ({ 'package.json': JSON.stringify({ scripts, ...more }) });
const jest = node({ test: 'jest' });
const GO = { 'go.mod': '' };
const VENV = "python3 -m venv .venv && echo '*' > .venv/.gitignore";

test.each([
  ['npm', { ...jest, 'package-lock.json': '' }, ['npm ci'], ['npm test']],
  ['pnpm', { ...jest, 'pnpm-lock.yaml': '' }, ['pnpm install --frozen-lockfile'], ['pnpm test']],
  ['yarn 1', { ...jest, 'yarn.lock': '' }, ['yarn install --frozen-lockfile'], ['yarn test']],
  ['yarn 4', { ...jest, 'yarn.lock': '__metadata:\n' }, ['yarn install --immutable'], ['yarn test']],
  ['bun', { ...jest, 'bun.lock': '' }, ['bun install --frozen-lockfile'], ['bun run test']],
  ['a named manager', node({}, { packageManager: 'pnpm@9', dependencies: { a: '1' } }), ['pnpm install'], []],
  ["npm's placeholder", node({ test: 'echo "Error: no test specified" && exit 1' }), [], []],
  ['a script that always passes', node({ test: 'exit 0' }), [], []],
  ['a test after an echo', node({ test: 'echo start && jest' }), [], ['npm test']],
  ['a watcher', node({ test: 'jest --watchAll', 'test:ci': 'jest --watchAll=false' }), [], ['npm run test:ci']],
  ['a watcher in another script', node({ test: 'npm run unit', unit: 'mocha -w' }), [], []],
  ['a file named watch', node({ test: 'node --test src/watch.test.js' }), [], ['npm test']],
  ['a watcher by default', node({ test: 'react-scripts test' }), [], ['CI=true npm test']],
  ['vitest', node({ test: 'vitest' }), [], ['CI=true npm test']],
  ['vitest run', node({ test: 'vitest run' }), [], ['npm test']],
  ['Angular', node({ test: 'ng test' }), [], []],
  ['a broken package.json', { 'package.json': '{"scripts": [' }, [], []],
  ['two languages', { ...GO, 'Cargo.toml': '[workspace]\n' }, [], ['go test ./...', 'cargo test --workspace']],
  ['uv', { 'pyproject.toml': 'dev = ["pytest"]', 'uv.lock': '' }, ['uv sync --locked'], ['uv run python -m pytest']],
  [
    'poetry',
    { 'pyproject.toml': '[tool.poetry]', 'tests/test_a.py': '' },
    ['poetry install'],
    ['poetry run python -m unittest discover -s tests'],
  ],
  [
    'pip',
    { 'pyproject.toml': '[project]\n[project.optional-dependencies]\ntest = ["pytest"]\n' },
    [VENV, ".venv/bin/pip install -e '.[test]' pytest"],
    ['.venv/bin/python -m pytest'],
  ],
  ['Ruby', { Gemfile: '', '.rspec': '' }, ['bundle install'], ['bundle exec rspec']],
  ['Gradle', { 'build.gradle.kts': '', gradlew: '' }, [], ['./gradlew test']],
  ['Maven', { 'pom.xml': '' }, [], ['mvn -B test']],
  ['Make over Go', { ...GO, Makefile: '.PHONY: test\ntest: build\n\tgo test -race ./...\n' }, [], ['make test']],
  ['a Make variable', { Makefile: 'test := 1\n.PHONY: test\n' }, [], []],
  ['a Make placeholder', { ...GO, Makefile: 'test:\n\t@echo "to do"\nall:\n\tcc a.c\n' }, [], ['go test ./...']],
  ['just', { justfile: 'test *args:\n    pytest {{args}}\n' }, [], ['just test']],
  ['a just watcher', { justfile: 'test:\n    cargo watch -x test\n' }, [], []],
])('%s', (_, files, setup, verify) => {
  expect(findProjectCommands(folderWith(files))).toMatchObject({ setup, verify });
});

const CHECKS = {
  test: 'node --test && npm run check:type',
  check: 'npm run check:type && npm run check:lint && npm run check:format',
  'check:type': 'tsc',
  'check:lint': 'eslint .',
  'check:format': 'prettier --check .',
};
const FIXES = {
  fix: 'npm run fix:lint && npm run fix:format',
  'fix:lint': 'eslint --fix .',
  'fix:format': 'prettier -w .',
};
const ci = (text) => ({ '.github/workflows/ci.yml': text });
const run = (...names) => names.map((name) => (name === 'test' ? 'npm test' : `npm run ${name}`));

test.each([
  [
    'an aggregate',
    node({ ...CHECKS, ...FIXES, 'test-all': 'node --test && npm run check' }),
    run('test-all'),
    run('fix'),
  ],
  ['the parts that the tests lack', node(CHECKS), run('check:lint', 'check:format', 'test'), []],
  ['a pretest', node({ pretest: 'npm run -s lint', lint: 'eslint .', test: 'jest' }), run('test'), []],
  ['a glob', node({ test: 'run-s test:*', 'test:lint': 'eslint .', 'test:unit': 'jest' }), run('test'), []],
  ["pnpm's pattern", node({ test: 'pnpm run "/^test:.*/"', 'test:types': 'tsc', 'test:a': 'jest' }), run('test'), []],
  [
    'the tests in another form',
    node({ test: 'jest', check: 'tsc && jest --ci', ci: 'jest --coverage' }),
    run('test'),
    [],
  ],
  ['a lint that fixes', node({ lint: 'eslint --fix .', typecheck: 'tsc' }), run('typecheck'), run('lint')],
  ['a fix by argument', node({ lint: 'eslint .', 'lint:fix': 'npm run lint -- --fix' }), run('lint'), run('lint:fix')],
  ['a format that checks', node({ format: 'prettier --check .' }), run('format'), []],
  [
    'a format of its own',
    node({ format: 'node format.js', check: 'npm run format && tsc', types: 'tsc' }),
    run('types'),
    [],
  ],
  ['a fix that is no formatter', node({ fix: 'npm audit fix --force', fmt: 'biome format --write .' }), [], run('fmt')],
  [
    'a formatter and more',
    node({ fix: 'prettier -w . ; npm audit fix', format: 'prettier -w . && npm dedupe' }),
    [],
    [],
  ],
  ['a script that checks and writes', node({ lint: 'prettier --check . && eslint --fix .' }), [], []],
  ['tests that fix', node({ test: 'eslint --fix . && jest' }), [], []],
  [
    'what is no check',
    node({ lint: 'echo none', types: 'tsc -w', 'lint-staged': 'lint-staged', verify: 'npm publish' }),
    [],
    [],
  ],
  ['scripts that call each other', node({ lint: 'npm run check', check: 'npm run lint && tsc' }), run('lint'), []],
  [
    'a shared build',
    node({ build: 'tsc', test: 'npm run build && jest', lint: 'npm run build && eslint .' }),
    run('lint', 'test'),
    [],
  ],
  [
    'a default target',
    { Makefile: 'all: lint test\nlint:\n\tvale .\ntest:\n\tbats .\n' },
    ['make lint', 'make test'],
    [],
  ],
  ['Go with no sign of either tool', GO, ['go test ./...'], []],
  ['Go', { ...GO, ...ci('run: go vet ./... && gofmt -l .') }, ['go vet ./...', 'go test ./...'], ['gofmt -w .']],
  [
    'Rust',
    { 'Cargo.toml': '', 'rustfmt.toml': '', ...ci('cargo clippy -- -Dwarnings') },
    ['cargo clippy -- -D warnings', 'cargo test'],
    ['cargo fmt --all'],
  ],
  [
    'Make in place of the tool that it runs',
    {
      ...GO,
      ...ci('go vet; gofmt'),
      Makefile: 'lint: deps\n\tgo vet ./...\nfmt:\n\tgofmt -l -w .\ntest: deps\n\tgo test\ndeps:\n\tgo get\n',
    },
    ['make lint', 'make test'],
    ['make fmt'],
  ],
  [
    'a Make aggregate',
    { Makefile: 'check: lint\n\t$(MAKE) test\nlint:\n\tblack --check .\ntest:\n\tpytest\n' },
    ['make check'],
    [],
  ],
  [
    'Python tools that the lockfile has',
    {
      'pyproject.toml': '[tool.ruff]\nfix = true\n[tool.mypy]\nfiles = ["a"]\n[tool.black]\n',
      'uv.lock': 'name = "ruff"\nname = "mypy"',
    },
    ['uv run python -m ruff check --no-fix .', 'uv run python -m mypy'],
    [],
  ],
  ['black', { 'pyproject.toml': '[project]\n[tool.black]\n' }, [], ['.venv/bin/python -m black .']],
])('checkers and rewriters: %s', (_, files, verify, format) => {
  expect(findProjectCommands(folderWith(files))).toMatchObject({ verify, format });
});

test('slow tests are kept apart, and so is an aggregate that runs them', () => {
  const scripts = {
    test: 'jest',
    'test:e2e': 'playwright test',
    e2e: 'cypress open',
    'test:all': 'npm test && npm run test:e2e',
  };
  expect(findProjectCommands(folderWith(node(scripts)))).toMatchObject({ verify: run('test'), slow: run('test:e2e') });
});

test('a subfolder that has only a linter leaves the choice to the folder that has tests', () => {
  const repo = folderWith({ ...jest, 'docs/package.json': node({ lint: 'vale .' })['package.json'] });
  expect(findProjectCommands(repo, 'docs').verify).toEqual(run('test'));
});

test('a remark says that no check lints, if the only linter fixes', () => {
  const remarkOn = (scripts) => findProjectCommands(folderWith(node(scripts))).lintRemark;
  expect(remarkOn({ lint: 'eslint . --fix', typecheck: 'tsc' })).toMatch(/^No check lints: "npm run lint" rewrites/);
  expect(remarkOn({ lint: 'eslint .', 'lint:fix': 'eslint . --fix' })).toBeNull();
  expect(remarkOn({ format: 'prettier --write .' })).toBeNull();
});

const BARE = 'test:\n\tpytest\nlint:\n\truff check .\nfmt:\n\tpython -m ruff format .\n';

test.each([
  [{ 'pyproject.toml': '[project]', Makefile: BARE }, 'PATH="$PWD/.venv/bin:$PATH" '],
  [{ 'pyproject.toml': '', 'uv.lock': '', Makefile: BARE }, 'uv run '],
  [{ 'pyproject.toml': '[tool.poetry]', Makefile: BARE }, 'poetry run '],
  [{ 'pyproject.toml': '', 'uv.lock': '', Makefile: BARE.replaceAll('\t', '\tuv run ') }, ''],
  [{ 'pytest.ini': '', Makefile: BARE }, ''],
])("a Makefile's bare Python tools run in the environment that set-up makes: %#", (files, prefix) => {
  expect(findProjectCommands(folderWith(files))).toMatchObject({
    verify: [`${prefix}make lint`, `${prefix}make test`],
    format: [`${prefix}make fmt`],
  });
});

test('pip installs the tools that only the Makefile names', () => {
  const { setup } = findProjectCommands(folderWith({ 'pyproject.toml': '[project]', Makefile: BARE }));
  expect(setup).toEqual([VENV, '.venv/bin/pip install -e . pytest ruff']);
});

test('an untracked file counts only where the tracked ones name no tests, and that is said', () => {
  const folder = folderWith({ ...jest, 'yarn.lock': '', 'web/go.mod': '' });
  const tracked = { setup: [], verify: ['npm test'], notes: [] };
  expect(findProjectCommands(folder, 'web', ['yarn.lock', 'web/'])).toMatchObject(tracked);
  expect(findProjectCommands(folder, '', ['package.json', 'yarn.lock'])).toMatchObject({
    verify: ['yarn test'],
    notes: [expect.stringContaining('git does not track')],
  });
});
