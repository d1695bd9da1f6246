import { describe, expect, it } from 'vitest';
import { fence, taskWith } from './fixtures.ts';

const run = (command: string) => taskWith(['**Step 1: Verify**', fence('bash', command)], { repoName: 'orchard' });
const step = (title: string, expected: string, command = 'npm test') => [
  `**Step 1: ${title}**`,
  `Run: \`${command}\``,
  `Expected: ${expected}`,
];

describe('the allow-list', () => {
  it.each([
    'npm run test:unit -- crate',
    'pnpm --filter web typecheck',
    'npx vitest run && npx tsc --noEmit',
    'node --test',
    'node scripts/check-crates.mjs',
    'sh ./verify.sh',
    'test -f out/crate.txt',
    "CGO_ENABLED=0 go test ./... -run 'TestA|TestB$'",
    'cargo fmt --check',
    'uv run python -m pytest -k "a or b"',
    'make',
    'make -j 4 lint test',
    './gradlew :app:testDebugUnitTest',
    'mvn -q verify',
    'bundle exec rspec',
    'vendor/bin/phpunit',
    'cd web && deno test',
  ])('admits %s', (command) => {
    expect(run(command)).toMatchObject({ checks: [command], leftOut: [] });
  });

  it.each([
    ...['rm -rf out', 'npm test && git push', 'npm ci', 'npm run dev', 'npm run test:watch', 'npm run build-and-deploy']
      .concat(['make -j deploy', 'mvn install', 'cargo fmt', 'node -e test', 'sh reset-test-db.sh', 'npx @some/test'])
      .map((command) => [command, 'not a known test or build runner']),
    ['npm test; true', 'can hide a failure'],
    ['npm test | grep ok', 'can hide a failure'],
    ['npm test &', 'background'],
    ['npm test > log', 'redirect'],
    ['npm test "$(id)"', 'substitution'],
    ['npm test `id`', 'substitution'],
    ['pytest <file>', 'placeholder'],
    ['pytest /srv/tests', 'absolute path'],
    ['sh ../check.sh', 'outside the worktree'],
    ['cd /srv/other && make', 'outside the worktree'],
    ['cd .. && make', 'outside the worktree'],
    ['npx jest --watch', 'keeps running'],
    ['npx eslint . --fix', 'changes files'],
    ['DATABASE_URL=x npm test', 'environment variable'],
  ])('leaves out %s', (command, reason) => {
    expect(run(command)).toMatchObject({ checks: [], leftOut: [{ command, reason: expect.stringContaining(reason) }] });
  });

  it.each([
    ['npm test 2>&1 | tail -20', 'npm test'],
    ['cd /home/ann/orchard && make', 'make'],
    ['cd ~/orchard/web && make | head', 'cd web && make'],
    ['cd web\nnpm test', 'cd web && npm test'],
  ])('repairs %j', (written, check) => {
    expect(run(written).checks).toEqual([check]);
  });

  it('leaves out what may depend on a command that it left out', () => {
    expect(run('make lint\ngit status\nmake build\ndocker compose up\nmake test').checks).toEqual([
      'make lint',
      'make build',
    ]);
    expect(run('cd /srv/other\nmake test').checks).toEqual([]);
  });

  it('admits a command that the person allowed, by its exact text', () => {
    const lines = ['Run: `./weigh --all`', 'Run: `./weigh`'];
    expect(taskWith(lines, { allowChecks: ['./weigh'] })).toMatchObject({
      checks: ['./weigh'],
      leftOut: [{ command: './weigh --all' }],
    });
  });
});

describe('where commands are found', () => {
  it('reads a fence after Run, and the output after Expected', () => {
    const task = taskWith(['**Step 1: Look**', 'Run:', fence('', 'make test'), 'Expected:', fence('', 'make lint')]);
    expect(task).toMatchObject({ checks: ['make test'], steps: [{ command: 'make test', expected: 'make lint' }] });
  });

  it('reads several commands on a line, and lists each once', () => {
    expect(taskWith(['Run: `make` and `make lint`', '- [ ] run `make`']).checks).toEqual(['make', 'make lint']);
  });

  it('takes nothing from a file to write or from an example', () => {
    const lines = ['**Step 1: Write the test script**', fence('sh', 'make test'), fence('md', 'Run: `make lint`')];
    expect(taskWith(lines)).toMatchObject({ checks: [], leftOut: [] });
  });
});

describe('expected results', () => {
  it.each([
    ['Verify', 'PASS, 0 failures'],
    ['Verify', 'no errors or failures'],
    ['Verify', 'PASS: a bad weight fails with an error'],
    ['Verify', '12 passed, 0 failed'],
    ['Fix the failing test, then verify', 'done'],
    ['Check that the failing test now passes', 'done'],
  ])('makes a check of %j expecting %j', (title, expected) => {
    expect(taskWith(step(title, expected))).toMatchObject({ checks: ['npm test'], endsRed: false });
  });

  it.each([
    ['Run test to verify it fails', 'see the log', 'expected to fail'],
    ['Run the tests', 'FAIL, crate is missing', 'expected to fail'],
    ['Run the tests', '3 passed, 2 failed', 'expected to fail'],
    ['Run the tests', 'a compile error', 'expected to fail'],
    ['Run the tests', 'does not pass yet', 'expected to fail'],
    ['Manual check', 'PASS', 'a manual step'],
    ['Run the tests', 'some may fail', 'the plan does not say that it must pass'],
  ])('leaves out %j expecting %j', (title, expected, reason) => {
    expect(taskWith(step(title, expected))).toMatchObject({ checks: [], leftOut: [{ reason }] });
  });

  it('keeps a command that goes from red to green', () => {
    const task = taskWith([...step('Run', 'FAIL'), ...step('Run again', 'PASS')]);
    expect(task).toMatchObject({ checks: ['npm test'], leftOut: [], endsRed: false });
  });

  it('drops a command that goes from green to red, and ends red', () => {
    const task = taskWith([
      ...step('Run', 'PASS'),
      ...step('Run again', 'FAIL'),
      '**Step 3: Commit the failing test**',
    ]);
    expect(task).toMatchObject({ checks: [], endsRed: true });
  });

  it('ends red on the word of a title alone', () => {
    expect(taskWith(['**Step 1: Run the tests and confirm they fail**']).endsRed).toBe(true);
  });

  it('does not end red when the code follows, or when only a probe is meant to fail', () => {
    expect(taskWith([...step('Run', 'FAIL'), '**Step 2: Implement it**']).endsRed).toBe(false);
    expect(taskWith(step('Try a bad flag', 'exit 2', './weigh --bad')).endsRed).toBe(false);
  });
});
