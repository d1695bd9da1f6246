import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { PLAN, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';

const CONFIG = '.klique/config.json';
const ASKING = 'claude --permission-mode acceptEdits';
const FREE = `${ASKING} --allowedTools=Bash,Read,WebFetch,WebSearch`;

function withAgent(name) {
  const box = testBox();
  box.configure({ default_program: undefined, setup: ['true'], verify: ['true'] });
  box.program(name, 'echo 99.0.0');
  return box;
}

test.runIf(process.platform === 'linux').each([
  ['claude', FREE],
  ['gemini', 'gemini --approval-mode yolo'],
  ['codex', expect.stringMatching(/^codex --sandbox workspace-write [^=]*$/)],
])(
  'Enter at each question of init gives %s the sandbox, and no need to ask before a command',
  async (name, command) => {
    const box = withAgent(name);
    const terminal = box.terminal('klique init');
    await terminal.sees('Turn it on? [Y/n]');
    terminal.press('Enter');
    await terminal.sees('Which?');
    terminal.press('Enter');
    await terminal.sees('[exit 0]');
    expect(parse(box.read(CONFIG))).toEqual({ sandbox: true, default_program: command });
    expect(terminal.screen()).not.toContain('may ask before');
  },
);

test('unasked, init frees no hand, and it and doctor say that the agent would wait in the night', async () => {
  const box = withAgent('claude');
  const cure = `To leave it alone, set "sandbox": true, and make the agent: ${FREE}`;
  expect((await box.expectExit(0, 'init', '--yes')).stdout).toContain(cure);
  expect(parse(box.read(CONFIG))).toEqual({ default_program: ASKING });
  const night = async () =>
    JSON.parse((await box.klique('doctor', '--json')).stdout).findings.filter(({ subject }) => subject === 'night');
  expect(await night()).toMatchObject([{ level: 'warning', cure }]);
  box.write(CONFIG, JSON.stringify({ default_program: FREE }));
  expect(await night()).toEqual([]);
});

test('init counts on no lockfile that a worktree would lack', async () => {
  const manifest = JSON.stringify({ scripts: { test: 'mocha' }, devDependencies: { mocha: '9' } });
  const box = testBox({ files: { 'package.json': manifest, '.gitignore': 'package-lock.json\n' } });
  box.write('package-lock.json', '{}');
  await box.expectExit(0, 'init', '--yes');
  expect(parse(box.read(CONFIG)).setup).toEqual(['npm install']);
});

test('a failed set-up says where its command is set', async () => {
  const { text } = await testBox({ config: { setup: ['false'] } }).question('--yes');
  expect(text).toMatch(/"false" failed[\s\S]*edit "setup" in \.klique\/config\.json/);
});

test('the start question names a task none of whose commands will run', async () => {
  const box = testBox({
    plan: plan(task(1), task(2, { check: 'grep -q KiB README.md' })),
    config: { verify: ['true'] },
  });
  expect((await box.question()).text).toContain('klique runs none of the commands in task 2.');
  expect((await box.expectExit(0, 'plan', 'check')).stdout).toMatch(/Task 2 has no check of its own: "grep -q KiB/);
});

test('the rounds of --fast say that they do not hold across PR sections', async () => {
  const independent = (id) => task(id, { body: '**Depends on:** none' });
  const box = testBox({ plan: plan('## PR 1: One', independent(1), '## PR 2: Two', independent(2)) });
  for (const args of [
    ['plan', 'show'],
    ['run', '--dry-run'],
  ])
    expect((await box.expectExit(0, ...args)).stdout).toMatch(
      /2 tasks in 1 round[\s\S]*still waits for all of that one/,
    );
  box.write(PLAN, plan(independent(1), independent(2)));
  expect((await box.expectExit(0, 'plan', 'show')).stdout).not.toContain('still waits');
});

test('a brief repeats neither a one-line job nor the text of a task whose work is there', async () => {
  const later = task(3, { body: 'Do as in Task 1.' });
  const box = testBox({
    plan: plan(task(1, { body: 'Use a Map.' }), task(2, { body: '**Depends on:** Task 1' }), later),
    config: { reviews: [] },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer 2 1')).not.toContain('Use a Map.');
  expect(box.brief('implementer 3 1')).toContain('Use a Map.');
  await box.expectExit(0, 'do', 'Trim the input', '--yes');
  expect(box.brief('implementer 1 2')).toContain('## The task\n\nTrim the input\n\n## Checks');
});

test('status and summary call a review passed only while the work is what was reviewed', async () => {
  const box = testBox({ plan: null, config: { verify: ['true'], reviews: [] } });
  box.git('switch', '-qc', 'feature');
  box.write('a.txt', '1\n');
  box.commitAll('Work');
  await box.expectExit(0, 'review', 'feature', '--yes');
  const shown = () =>
    Promise.all(
      [['status'], ['summary'], ['summary', '--all']].map(async (args) => (await box.klique(...args)).stdout),
    );
  for (const text of await shown()) expect(text).toContain('Passed.');

  box.write('a.txt', '2\n');
  box.commitAll('More');
  for (const text of await shown()) {
    expect(text).toContain('No longer passed: the branch has changed since');
    expect(text).not.toMatch(/Passed|[,(] ?passed|✓ 1 /);
  }
  const { plans } = JSON.parse((await box.expectExit(0, 'status', '--json')).stdout);
  expect(plans[0].tasks).toMatchObject([{ passed: true, is_pass_outdated: true }]);
});

test('a retry at a usage limit wakes the other runs with that login, and no others', async () => {
  const [same, other] = ['docs/plans/same.md', 'docs/plans/other.md'];
  const box = testBox({
    files: { [same]: planOf(1), [other]: planOf(1) },
    config: { retry_seconds: 3600, default_program: 'claude', reviews: [] },
  });
  const limit =
    '{"session_id":"3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b","hook_event_name":"StopFailure","error":"rate_limit"}';
  const ends = limit.replace('StopFailure', 'Stop');
  const hook = (event) => `echo '${event}' | "$KLIQUE_BIN" hook`;
  box.program(
    'claude',
    `if [ -e "$BOX/marks/lifted" ]; then work; complete; ${hook(ends)}; else ${hook(limit)}; fi; hang`,
  );
  const runOf = (path) => box.runs().find(({ name }) => name === path);
  const waits = (path) => Boolean(runOf(path).tasks[0].work?.step.wait);
  for (const [path, env] of [[PLAN], [same], [other, { ANTHROPIC_API_KEY: 'another' }]]) {
    expect((await box.kliqueWith({ env }, 'run', path, '--yes', '--detach')).code).toBe(0);
    await box.until(`${path} to wait`, () => waits(path));
  }

  box.mark('lifted');
  await box.expectExit(0, 'task', 'retry', '1', '--plan', PLAN);
  await box.until('both runs to finish', () => [PLAN, same].every((path) => runOf(path).mode === 'finished'));
  expect(waits(other)).toBe(true);
});

test('the help gives each command one line, and a missing argument shows the form', async () => {
  const box = testBox();
  const { stdout } = await box.expectExit(0, '--help');
  expect(stdout.slice(stdout.indexOf('Getting started:'))).not.toMatch(/^ {3}/m);
  expect(stdout.trimEnd().split('\n').slice(-3).join('\n')).toMatch(/klique init.*\n.*klique do.*klique run\n.*screen/);
  expect((await box.expectExit(0, 'plan', '--help')).stdout).not.toContain('Getting started');
  const { stderr } = await box.expectExit(2, 'plan', 'revise', 'Add a task');
  expect(stderr).toContain('Usage: klique plan revise [options] <plan> <text...>');
});

test('a task that has to wait for its turn is not said to be committing', async () => {
  const box = testBox({
    plan: plan(...[1, 2].map((id) => task(id, { body: '**Depends on:** none' }))),
    config: { reviews: [] },
    agent: { 'implementer 1': 'await go; echo 1 > task-1.txt; complete' },
  });
  const run = box.klique('run', '--yes', '--fast');
  await box.until('task 2 to wait', () => run.output().includes('waits for task 1 to be committed'));
  box.mark('go');
  const approvals = (await run).stdout.match(/Task \d.* — approved.*/g);
  expect(approvals).toEqual([expect.stringMatching(/^Task 2.*\)\.$/), expect.stringMatching(/^Task 1.*Committing\.$/)]);
});

test('an agent with a free hand and no sandbox is named before a run or a planner starts', async () => {
  const box = withAgent('claude');
  const warning = 'claude runs any command without asking, and no sandbox confines it';
  const isWarned = async (...flags) => (await box.expectExit(0, 'run', '--dry-run', ...flags)).stdout.includes(warning);
  box.configure({ default_program: `${FREE} --model opus`, sandbox: true });
  expect(await isWarned('--no-sandbox')).toBe(true);
  expect(await isWarned('--no-sandbox', '--headless')).toBe(true);
  expect(await isWarned('--no-sandbox', '-p', ASKING)).toBe(false);
  expect(await isWarned()).toBe(false);
  for (const command of [
    ['new', 'An idea'],
    ['revise', PLAN, 'Shorter'],
  ]) {
    const planner = box.klique('plan', ...command, '--no-sandbox');
    await box.until('the warning', () => planner.output().includes(warning));
  }
});

test.runIf(process.getuid() === 0)(
  'doctor and the start question tell of a flag that Claude Code refuses as root',
  async () => {
    const box = withAgent('claude');
    const warnings = async (program, env = {}) => {
      box.configure({ default_program: program });
      const outputs = [await box.kliqueWith({ env }, 'doctor'), await box.kliqueWith({ env }, 'run', '--dry-run')];
      return outputs.filter(({ stdout }) => stdout.includes('refuses to skip its permissions as root')).length;
    };
    expect(await warnings('claude --dangerously-skip-permissions')).toBe(2);
    expect(await warnings('claude --permission-mode=bypassPermissions', { IS_SANDBOX: 'yes' })).toBe(2);
    expect(await warnings('claude --dangerously-skip-permissions', { IS_SANDBOX: '1' })).toBe(0);
    expect(await warnings('IS_SANDBOX=1 claude --dangerously-skip-permissions')).toBe(0);
    expect(await warnings(FREE)).toBe(0);
  },
);
