import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';

/** One message, with its cause and its cure, and nothing made. */
async function expectRefusal(box, result, cause, cure) {
  const { code, stdout, stderr } = await result;
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(cause);
  expect(stderr).toMatch(cure);
  expect(stderr.match(/^klique: /gm)).toHaveLength(1);
  expect(stderr).not.toMatch(/^\s+at |KLIQUE_DEBUG/m);
  expect(box.calls()).toEqual([]);
  expect(box.git('branch', '--list', 'klique/*')).toBe('');
}

test('a folder that is no repository, a repository with no commits, and no git identity', async () => {
  const box = testBox();
  const cwd = join(box.root, 'elsewhere');
  box.write(join(cwd, PLAN), planOf(1));
  await expectRefusal(box, box.kliqueWith({ cwd }, 'run', '--yes'), 'is not in a git repository', 'git init');
  expect((await box.kliqueWith({ cwd }, 'plan', 'show')).code).toBe(0);

  box.git('init', '-q', cwd);
  await expectRefusal(box, box.kliqueWith({ cwd }, 'run', '--yes'), 'has no commits yet', 'git commit');

  rmSync(join(box.root, 'home/.gitconfig'));
  await expectRefusal(box, box.klique('run', '--yes'), 'no identity', 'git config --global user.email');
});

test('a plan that is missing, has no tasks, or is past a limit', async () => {
  const box = testBox({ plan: '# Thoughts\n\nNo tasks here.\n' });
  await expectRefusal(box, box.klique('run'), 'Found no plan with tasks in docs/plans/', '### Task 1:');
  await expectRefusal(box, box.klique('run', PLAN), `${PLAN} has no tasks`, '### Task 1:');
  await expectRefusal(box, box.klique('run', 'nope.md'), /no plan at .*nope\.md/, 'klique plan list');
  await expectRefusal(box, box.klique('run', 'docs'), 'no plan with tasks in docs/', "the plan's file");
  box.write('big.md', planOf(1) + 'x'.repeat(5 * 1024 * 1024));
  await expectRefusal(box, box.klique('run', 'big.md'), 'limit of 5 MB', 'Split it');
  box.write('many.md', Array.from({ length: 5001 }, (_, id) => `### Task ${id}: Part ${id}\n`).join(''));
  await expectRefusal(box, box.klique('plan', 'show', 'many.md'), 'limit of 5,000', 'Split it');
});

test('a broken config or template names its file and line', async () => {
  const box = testBox();
  const cases = [
    ['{\n  "verify": ["npm test"\n}', /config\.json:3: this is not valid JSON/],
    ['{\n  // mine\n  "verify": "npm test"\n}', /config\.json:3: verify: expected array/],
    ['{\n  "verfy": ["npm test"]\n}', /config\.json:2: "verfy" is not a setting\. Did you mean "verify"\?/],
    ['{ "reviews": ["spec", "combined"] }', /config\.json:1: reviews: expected/],
    ['{ "verify": ["a\\u0000b"] }', /config\.json:1: verify.*no command can hold/],
    ['[]', /config\.json:1: the config: expected object/],
    [' '.repeat(1024 * 1024 + 1), /limit of 1 MB/],
  ];
  for (const [text, cause] of cases) {
    box.write('.klique/config.json', text);
    await expectRefusal(box, box.klique('run', '--yes'), cause, 'Correct the file');
    expect(box.read('.klique/config.json')).toBe(text);
  }
  box.write('.klique/config.json', '\ufeff{ /* fine */ "reviews": [], }');
  box.write('.klique/prompts/implementer.md', 'Do this:\n{{tsak}}\n');
  await expectRefusal(box, box.klique('run', '--yes'), /implementer\.md:2: \{\{tsak\}\} is not a placeholder/, 'task');
});

test('bad flags, and a program that is not there', async () => {
  const box = testBox({ config: { default_program: undefined } });
  await expectRefusal(box, box.klique('run'), /No agent was found on PATH.* claude, codex/, '-p PROGRAM');
  await expectRefusal(box, box.klique('run', '-p', 'agent "open'), 'cannot be split', 'quotes');
  const run = (...flags) => box.klique('run', '--yes', '-p', 'agent', ...flags);
  await expectRefusal(box, run('--base', 'nowhere'), 'names no commit', 'Give a branch');
  await expectRefusal(box, run('--branch', 'a..b'), 'not a valid branch name', '--branch');
  await expectRefusal(box, run('--branch', 'main'), 'main is checked out in', '--branch');
  await expectRefusal(box, run('--branch', 'main/x'), 'beside the branch main', '--branch');
  await expectRefusal(box, run('--task', '7'), 'has no task 7', 'Its tasks are 1');
  await expectRefusal(box, box.klique('answer', 'yes'), 'No question is open', 'klique status');
  await expectRefusal(box, box.klique('stop'), 'No plan has been run', 'klique run');
  await box.expectExit(2, 'run', '--gate', 'ajar');
  await box.expectExit(2, 'frobnicate');
});

describe('state.json', () => {
  test.each([
    ['cut short', '{"version":1,"plans":{"a', /is damaged/, 'Move it away'],
    ['empty', '', /is damaged \(it is empty\)/, 'Move it away'],
    ['of the wrong shape', '{"version":1,"last_question":0,"plans":[]}', /is damaged \(plans: /, 'Move it away'],
    ['from a newer klique', '{"version":99}', /newer klique/, 'Upgrade'],
  ])('that is %s is refused and left as it is', async (_, text, cause, cure) => {
    const box = testBox();
    box.write(box.home.state, text);
    for (const command of ['run', 'status']) await expectRefusal(box, box.klique(command), cause, cure);
    await box.expectExit(1, 'recover', '--state');
    expect(box.read(box.home.state)).toBe(text);
  });

  test('that is damaged can be replaced by its last good copy, and is kept', async () => {
    const box = testBox();
    await box.question('--yes', '--gate', 'gated');
    await box.expectExit(0, 'engine', 'stop');
    box.write(box.home.state, 'garbage');
    expect((await box.expectExit(2, 'run')).stderr).toContain('klique recover --state');
    // A limit on a file's size cuts a write short, as a disk does that is nearly full.
    const { within } = box;
    box.within = (_, argv) => ['sh', '-c', 'ulimit -f 1; exec "$@"', 'sh', ...argv];
    await box.expectExit(1, 'recover', '--state');
    expect(box.read(box.home.state)).toBe('garbage');
    box.within = within;
    await box.expectExit(0, 'recover', '--state');
    const aside = readdirSync(box.home.folder).find((name) => name.includes('damaged'));
    expect(box.read(box.home.path(aside))).toBe('garbage');
    await box.answer('yes');
    await box.expectExit(0, 'run');
    expect(box.calls()).toHaveLength(3);
  });
});

test('a title, a message and a report stay text in git, tmux, the shell and the terminal', async () => {
  const text = `$(touch "$BOX/ran") \`touch "$BOX/ran"\` #(touch ran) #[fg=red] it's "so"; touch ran;`;
  const title = `\x1b]0;hijacked\x07\x1b[2J\x9b31m ${text}`;
  const box = testBox({
    plan: plan(
      task(1, { title, commit: null }),
      `${task(2, { commit: null })}\n\n\`\`\`bash\ngit commit -m '#2 $(touch ran); \`id\`'\n\`\`\``,
    ),
    config: { reviews: [] },
    agent: { 'implementer 1': `work; mark working; await go; report complete --summary "$(printf '\\033[2Jcleared')"` },
  });
  const terminal = box.terminal('klique run --yes --gate gated');
  await box.marked('working');
  await box.terminal('klique attach').sees('implementer of Task 1: \\x1b]0;hijacked\\x07\\x1b[2J\\x9b31m $(touch');
  box.mark('go');
  await terminal.sees('Built: \\x1b[2Jcleared');
  expect(terminal.screen().replace(/\n */g, ' ')).toContain(text);
  expect(terminal.tmux('display', '-p', '-t', terminal.target, '#{pane_title}')).not.toContain('hijacked');

  for (const command of [['status'], ['status', '--json'], ['log'], ['plan', 'show'], ['plan', 'show', '--json']]) {
    const { stdout } = await box.expectExit(0, ...command);
    expect(
      ['\x1b', '\x07', '\x9b'].filter((control) => stdout.includes(control)),
      command.join(' '),
    ).toEqual([]);
  }
  expect((await box.tasks())[0].title).toBe(title);

  terminal.type('auto');
  await terminal.sees('[exit 0]');
  expect(box.commits()).toEqual([
    `impl(sample): T1 — \\x1b]0;hijacked\\x07\\x1b[2J\\x9b31m ${text}`,
    '#2 $(touch ran); `id`',
  ]);
  expect(box.git('ls-tree', '--name-only', BRANCH).split('\n')).toEqual([
    'README.md',
    'docs',
    'task-1.txt',
    'task-2.txt',
  ]);
  for (const folder of [box.root, box.repo, box.env.HOME]) expect(existsSync(join(folder, 'ran'))).toBe(false);
});

test('where tmux is needed and missing, the person is told how to install it', async () => {
  const box = testBox();
  for (const tool of readdirSync(inject('tools')).filter((name) => name !== 'tmux')) {
    symlinkSync(join(inject('tools'), tool), join(box.root, 'bin', tool));
  }
  const { code, stderr } = await box.kliqueWith({ env: { PATH: join(box.root, 'bin') } }, 'demo');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^klique: klique needs tmux.*\n.*install tmux\n$/)]);
});

test('help and refusals fit a terminal of 80 columns, and wrong usage points to the help', async () => {
  const box = testBox();
  const terminal = box.terminal('klique --help; klique run -p absent; klique task skip', { width: 80 });
  await terminal.sees('[exit 2]');
  expect(terminal.screen()).toMatch(
    /Getting started:.* init .*Building:.*Install it.*'id'\nUsage: klique task .*Add --help/s,
  );
  expect(terminal.screen().match(/^.{81,}/gm)).toBeNull();
});
