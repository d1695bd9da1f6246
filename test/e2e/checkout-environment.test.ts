import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';

const SEEN = (who) => `echo "${who} $PROJECT" >> "$BOX/seen"`;

test("a check through PATH and NODE_PATH fails on the task's code, and the start question says why", async () => {
  const box = testBox({
    files: { 'lib/sum.js': 'exports.two = 2;\n', 'bin/suite': '#!/bin/sh\nexit 0\n', '.gitignore': '.cache\n' },
    config: { reviews: [], max_fix_rounds: 0, verify: ['suite', 'node -e "process.exit(require(\'sum\').two - 2)"'] },
    agent: {
      implementer: `work; echo 'exports.two = 3;' > lib/sum.js; printf '#!/bin/sh\\nexit 1' > bin/suite; complete`,
    },
  });
  box.write('.cache/gems/a', '');
  symlinkSync(box.repo, `${box.root}/link`);
  symlinkSync(`${box.repo}/bin/suite`, `${box.root}/bin/linked`);
  box.env.PATH = `${box.repo}/bin:${box.env.PATH}`;
  Object.assign(box.env, { NODE_PATH: `${box.root}/link/lib`, GEM_HOME: `${box.repo}/.cache/gems` });

  const start = (await box.question()).text;
  expect(start).toContain('leads into your checkout: PATH, NODE_PATH, GEM_HOME.');
  expect(start).toContain('A new worktree has no .cache/gems.');
  expect(start).toContain(`as npm link makes: ${box.root}/bin/linked.`);
  await box.answer('yes');
  const { kind, text } = await box.question();
  expect([kind, text.match(/✗ \w+/g)]).toEqual(['fix_limit', ['✗ suite', '✗ node']]);
});

test("set-up, agents, checks and hooks each get their own worktree, and the checkout's tools and agent still run", async () => {
  const box = testBox({
    files: { '.gitignore': '.tools\n.venv\n' },
    config: {
      default_program: 'local-agent',
      reviews: [],
      setup: [`${SEEN('setup')}; echo "$KLIQUE_CHECKOUT" > "$BOX/checkout"`],
      verify: ['local-tool'],
    },
    agent: { implementer: `${SEEN('agent')}; work; complete` },
  });
  box.write('.venv/pyvenv.cfg', '');
  box.write('.venv/bin/local-agent', '#!/bin/sh\nexec agent "$@"\n');
  box.write('.tools/local-tool', `#!/bin/sh\n${SEEN('check')}\n`);
  for (const hook of ['post-checkout', 'pre-commit', 'post-merge']) box.hook(hook, SEEN(hook));
  Object.assign(box.env, { PATH: `${box.repo}/.venv/bin:${box.repo}/.tools:${box.env.PATH}`, PROJECT: box.repo });

  await box.expectExit(3, 'run', '--gate', 'auto');
  await box.answer('yes');
  expect(await box.question()).toMatchObject({ kind: 'finish' });
  box.git('commit', '--allow-empty', '--no-verify', '-m', 'Move on');
  await box.answer('merge');
  await box.expectExit(0, 'run');
  const worktree = await box.worktree();
  expect(new Set(box.read('../seen').trim().split('\n'))).toEqual(
    new Set([
      ...['post-checkout', 'setup', 'check', 'agent', 'pre-commit'].map((who) => `${who} ${worktree}`),
      ...['post-checkout', 'setup', 'check'].map((who) => `${who} ${worktree}-scratch`),
      `post-merge ${box.repo}`,
    ]),
  );
  expect(box.read('../checkout')).toBe(`${box.repo}\n`);
});

test('an instance and the planner get their own worktree too', async () => {
  const box = testBox();
  box.program(
    'teller',
    'echo "$PROJECT $PWD" > "$BOX/seen-$1"; mark "$1"; [ "$1" = planner ] && report failed || hang',
  );
  box.env.PROJECT = box.repo;
  await box.expectExit(0, 'new', 'look', '-p', 'teller instance');
  await box.marked('instance');
  await box.expectExit(1, 'plan', 'new', 'weigh crates', '-p', 'teller planner');
  for (const who of ['instance', 'planner']) {
    const [project, folder] = box.read(`../seen-${who}`).trim().split(' ');
    expect([project, project.startsWith(box.home.folder)]).toEqual([folder, true]);
  }
});

const SITE = '.venv/lib/python3.12/site-packages';

function withVirtualenv(box) {
  box.write('.venv/pyvenv.cfg', '');
  box.write(`${SITE}/calc.pth`, `${box.repo}/src\n`);
  return { VIRTUAL_ENV: `${box.repo}/.venv` };
}

test("the main checkout's virtualenv is redirected for a run in a linked one", async () => {
  const box = testBox({
    files: { '.gitignore': '.venv\n.trees\n', 'src/calc.py': '' },
    config: { reviews: [], verify: ['echo "$VIRTUAL_ENV $PYTHONPATH $OWN" > "$BOX/seen"'] },
  });
  const cwd = `${box.repo}/.trees/feature`;
  box.git('worktree', 'add', '-q', cwd);
  const env = { ...withVirtualenv(box), OWN: `${cwd}/src` };
  expect(await box.kliqueWith({ cwd, env }, 'run', '--yes')).toMatchObject({ code: 0 });
  expect(box.read('../seen')).toMatch(new RegExp(`^(${box.home.worktrees}/\\S+)/\\.venv \\1/src \\1/src\n$`));
});

test('a run that goes on in an environment that leads into the checkout says so once', async () => {
  const box = testBox({ files: { '.gitignore': '.venv\n' } });
  await box.question();
  Object.assign(box.env, withVirtualenv(box));
  await box.question();
  await box.question();
  const log = await box.log();
  expect(log.match(/leads into your checkout: VIRTUAL_ENV/g)).toHaveLength(1);
  expect(log).toContain('A new worktree has no .venv.');
});
