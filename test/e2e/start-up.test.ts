import { chmodSync, cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';

function ownCopy(box) {
  const dist = join(box.root, 'dist');
  cpSync(inject('dist'), dist, { recursive: true, filter: (path) => !path.endsWith('/cache') });
  const status = async () => (await box.kliqueWith({ bin: join(dist, 'klique.js') }, 'status')).stdout;
  return { cache: join(dist, 'cache'), status };
}

test("a command's compiled code is kept once, and replaced when it is damaged or of another build", async () => {
  const box = testBox();
  const { cache, status } = ownCopy(box);
  box.write(join(cache, 'status-000000000000-v20-x64'), 'old');
  const first = await status();
  expect(first).toContain('No plan has been run');
  const [name, ...others] = readdirSync(cache);
  expect(others).toEqual([]);
  const { ino } = statSync(join(cache, name));
  expect(await status()).toBe(first);
  expect(statSync(join(cache, name)).ino).toBe(ino);

  box.write(join(cache, name), 'damaged');
  expect(await status()).toBe(first);
  expect(readFileSync(join(cache, name)).length).toBeGreaterThan(10_000);
});

test('where klique is installed read-only, the compiled code goes to KLIQUE_HOME', async () => {
  const box = testBox();
  const { cache, status } = ownCopy(box);
  // Permissions would not stop root.
  box.write(cache, '');
  expect(await status()).toContain('No plan has been run');
  expect(readdirSync(box.home.path('cache'))).toEqual([expect.stringMatching(/^status-/)]);

  // One that others could have written is not run, and so is replaced.
  const path = box.home.path('cache', readdirSync(box.home.path('cache'))[0]);
  chmodSync(path, 0o666);
  await status();
  expect(statSync(path).mode & 0o022).toBe(0);
});

test('report reads its arguments the same with and without the full parser', async () => {
  const box = testBox();
  const env = { KLIQUE_REPORT: join(box.root, 'report.json') };
  const report = (...args) => box.kliqueWith({ env }, 'report', ...args);
  for (const summary of ['plain', '- a list', '--note']) {
    expect((await report('--issue', 'a', 'blocked', '--summary', summary, '--issue=b=c')).code).toBe(0);
    const expected = { status: 'blocked', summary, issues: ['a', 'b=c'], notes: [], unverified: [] };
    expect(JSON.parse(box.read('../report.json'))).toEqual(expected);
  }
  expect(await report('complete', 'more')).toMatchObject({ code: 2, stderr: expect.stringContaining('too many') });
  expect(await report('complete', '--sumary=x')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--summary'),
  });
});

test('status lists the last five finished plans, and its JSON all of them', async () => {
  const names = [1, 2, 3, 4, 5, 6].map((number) => `docs/plans/p${number}.md`);
  const done = planOf(1).replace(/^### Task.*$/m, '$& ✅');
  const box = testBox({ files: Object.fromEntries(names.map((name) => [name, done])) });
  for (const name of names) await box.expectExit(0, 'run', '--yes', name);
  const { stdout } = await box.expectExit(0, 'status');
  expect(stdout.match(/docs\S+md/g)).toEqual(names.slice(1));
  expect(stdout).toContain('Finished earlier: 1 more.');
  expect((await box.status()).plans.map(({ path }) => path)).toEqual(names);
});
