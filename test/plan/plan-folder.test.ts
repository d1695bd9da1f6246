import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { inFolder } from '../../src/plan/in-folder.ts';
import { loadPlan } from '../../src/project/plans/load.ts';
import { folderOfPlan } from '../../src/project/plans/package-folder.ts';
import { folderWith } from '../support/folder-with.ts';
import { plan, task } from '../support/plans.ts';

const WEB = 'apps/web';
const PLAN = `${WEB}/docs/plans/a.md`;
const REPOSITORY = {
  Makefile: '',
  'src/root.ts': '',
  'packages/ui/a.ts': '',
  [`${WEB}/package.json`]: '',
  [`${WEB}/lib/old.ts`]: '',
};

function load(name, text, folder) {
  const repo = folderWith({ ...REPOSITORY, [name]: text });
  return { repo, file: loadPlan(join(repo, name), { repo, allowChecks: [], folder }) };
}

const making = (path, check = '') => plan(task(1, { files: [path], check }));

test.each([
  ['names nothing that exists', PLAN, making('src/new.ts'), WEB, ''],
  ["names a file of the package's", PLAN, making('lib/old.ts'), WEB, WEB],
  ["runs the package's tests", `${WEB}/TODO.md`, making('new.ts', 'npm test'), WEB, WEB],
  ['spells out the package', PLAN, making(`${WEB}/new.ts`, 'npm test'), '', ''],
  ['changes to the package', PLAN, making('lib/old.ts', `cd ${WEB} && npm test`), '', ''],
  ['makes a file in another package', PLAN, making('packages/db/new.ts'), '', ''],
  ["runs the root's Makefile", PLAN, making('new.ts', 'make test'), '', ''],
  ['is a checklist that spells it out', `${WEB}/specs/1/tasks.md`, `- [ ] T001 Add ${WEB}/lib/a.ts.\n`, '', ''],
  ["is the root's", '.kiro/specs/a/tasks.md', making('lib/old.ts'), '', ''],
])('a plan that %s', (_, name, text, startedInside, startedAtRoot) => {
  const { repo, file } = load(name, text);
  expect([folderOfPlan(file, repo, `${WEB}/lib`), folderOfPlan(file, repo, '')]).toEqual([
    startedInside,
    startedAtRoot,
  ]);
});

test("a package's paths and checks are given as from the root", () => {
  const text = plan(task(1, { files: ['./lib/a.ts', '../../packages/ui/b.ts'], check: 'cd lib && npm test' }));
  const [{ files, checks }] = load(PLAN, text, WEB).file.plan.tasks;
  expect(files.map(({ path }) => path)).toEqual([`${WEB}/lib/a.ts`, 'packages/ui/b.ts']);
  expect(checks).toEqual([`cd ${WEB} && cd lib && npm test`]);
  expect(inFolder('a || b', WEB)).toBe(`cd ${WEB} || exit; a || b`);
});

test.each([
  [['billing/v2/api.py', 'billing/core.py'], 'billing'],
  [['billing/tests/test_new.py', 'billing/core.py', 'tests/test_core.py'], 'billing'],
  [['billing/tests/test_new.py'], ''],
  [['billing/billing/v2/api.py', 'billing/billing/core.py'], ''],
])('with a package that holds a folder of its own name, %j is taken from "%s"', (files, folder) => {
  const name = 'billing/docs/plans/a.md';
  const repo = folderWith({
    'billing/billing/core.py': '',
    'billing/tests/test_core.py': '',
    [name]: plan(task(1, { files })),
  });
  expect(folderOfPlan(loadPlan(join(repo, name), { repo, allowChecks: [] }), repo, 'billing')).toBe(folder);
});

test.each([
  ['cd /home/me/REPO && make lint', 'make lint'],
  ['cd /home/me/REPO/packages/ui && make', 'cd packages/ui && make'],
  ['make test && cd /home/me/REPO && make lint', `cd ${WEB} && make test && cd ../../ && make lint`],
])("a package's check %s goes where it says", (check, command) => {
  const { file } = load(PLAN, (repo) => making('new.ts', check.replace('REPO', basename(repo))), WEB);
  expect(file.plan.tasks[0].checks).toEqual([command]);
});
