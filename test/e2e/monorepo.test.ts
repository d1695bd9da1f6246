import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { PLAN, testBox } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';

const API = 'services/api';
const OWN = `${API}/docs/plans/crates.md`;
const config = { reviews: ['spec'] };
const inFolder = (box, folder, ...args) => box.kliqueWith({ cwd: join(box.repo, folder) }, ...args);

test("a package's plan is found there, means that folder, and goes on from the root", async () => {
  const box = testBox({
    config: { ...config, verify: [`test -d ${API}`] },
    files: { [OWN]: plan('Design: `docs/design.md`', task(1), task(2)), [`${API}/src/main.go`]: '' },
    agent: { implementer: `cd ${API}; work; complete` },
  });
  box.write(`${API}/docs/design.md`, 'Not committed.');
  box.write(PLAN, plan(task(1, { title: 'Newer, and at the root' })));
  const listed = await inFolder(box, `${API}/src`, 'plan', 'list', '--json');
  expect(JSON.parse(listed.stdout).map(({ path }) => path)).toEqual([OWN, PLAN]);
  const screen = box.terminal(`sh -c 'cd ${API} && klique'`);
  await screen.sees('Part 2');
  screen.press('q');

  const { code, stdout } = await inFolder(box, API, 'run');
  expect(code).toBe(3);
  expect(stdout).toContain(`paths and checks are taken from ${API}/`);
  expect(stdout).toContain(`cd ${API} && test -f task-1.txt`);
  await box.answer('yes');
  expect(await box.question()).toMatchObject({ kind: 'task_gate', task: '1' });
  await box.expectExit(0, 'stop');
  box.git('checkout', '--', PLAN);
  box.write(OWN, box.read(OWN));
  await box.question('--yes');
  await box.answer('yes');
  await box.expectExit(0, 'run');

  expect(box.git('diff', '--name-only', 'main', 'klique/crates')).toBe(`${API}/task-1.txt\n${API}/task-2.txt`);
  expect(box.runs()[0].tasks.map(({ paths }) => paths)).toEqual([[`${API}/task-1.txt`], [`${API}/task-2.txt`]]);
  expect(box.calls()).toHaveLength(4);
  for (const call of ['implementer 2 1', 'spec-reviewer 2 1']) {
    expect(box.brief(call)).toContain(`meant from \`${API}/\``);
    expect(box.brief(call)).toContain(`documents/${API}/docs/design.md`);
  }
});

test("the root's plan, started in a package, still means the root", async () => {
  const box = testBox({ config, files: { [`${API}/go.mod`]: '' } });
  expect((await inFolder(box, API, 'run', '--yes')).code).toBe(0);
  expect(box.runs()[0].tasks).toMatchObject([{ paths: ['task-1.txt'], checks: ['test -f task-1.txt'], phase: 'done' }]);
});

test('a name means the plan of the package that it is typed in', async () => {
  const titled = (title) => plan(task(1, { title }));
  const box = testBox({ files: { [OWN]: titled('Own'), 'docs/plans/crates.md': titled('Root') } });
  const shown = async (folder) => JSON.parse((await inFolder(box, folder, 'plan', 'show', 'crates', '--json')).stdout);
  expect(await shown(API)).toMatchObject({ folder: API, tasks: [{ title: 'Own', checks: ['test -f task-1.txt'] }] });
  expect((await shown('.')).tasks[0].title).toBe('Root');
});

test("init takes the package's tests, and installs its workspace at the root", async () => {
  const files = {
    'package.json': '{"scripts":{"test":"turbo test"}}',
    'pnpm-workspace.yaml': '',
    'pnpm-lock.yaml': '',
    'apps/my shop/package.json': '{"scripts":{"test":"jest"}}',
    'apps/my shop/src/index.js': '',
  };
  const box = testBox({ files });
  expect((await inFolder(box, 'apps/my shop/src', 'init', '--yes')).code).toBe(0);
  expect(parse(box.read('.klique/config.json'))).toEqual({
    setup: ['pnpm install --frozen-lockfile'],
    verify: ["cd './apps/my shop' && pnpm test"],
  });
});
