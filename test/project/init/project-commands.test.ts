import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findProjectCommands } from '../../../src/project/init/project-commands.ts';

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
  const repo = mkdtempSync(join(tmpdir(), 'kq-init-'));
  onTestFinished(() => rmSync(repo, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(repo, path)), { recursive: true });
    writeFileSync(join(repo, path), text);
  }
  expect(findProjectCommands(repo)).toMatchObject({ setup, verify });
});
