import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Client } from '../../src/client/client.ts';
import { PLAN, testBox } from '../support/box.ts';
import { sections, tasksJson } from '../support/deliveries.ts';

const FARM = { kind: 'kubernetes', context: 'work', namespace: 'team', image: 'klique' };

test.each([
  ['independent sections get a Job each', { blockers: [[], [], []] }, ['farm:1 1', 'farm:2 2', 'farm:3 3']],
  ['those that build on each other stay together', { blockers: [[], [], [1]] }, ['farm:1,3 1,3', 'farm:2 2']],
  ['one that builds on two joins them', { blockers: [[], [], [1, 2]] }, ['farm null']],
  ['a completed one joins none', { blockers: [[], [1], [1]], completed: [1] }, ['farm:2 2', 'farm:3 3']],
  ['without tasks.json each builds on the last', {}, ['farm null']],
  ['--pr picks within a Job', { blockers: [[], [], [1]], pr: '1' }, ['farm:1,3 1']],
  ['job_per can keep them in one', { blockers: [[], [], []], host: { job_per: 'run' } }, ['farm null']],
])('%s', async (_, { blockers, completed, host, pr = null }, expected) => {
  const files = blockers ? tasksJson(blockers, completed) : {};
  const box = testBox({ plan: sections(1, 1, 1), files, config: { hosts: { farm: { ...FARM, ...host } } } });
  const client = new Client({ home: box.home.folder, folder: box.repo, env: box.env });
  const command = { kind: 'run', plan: join(box.repo, PLAN), flags: {}, only: null, pr, whole: false, fresh: false };
  const placed = await client.placeRun(command, 'farm');
  expect(placed.map((one) => `${one.plan.split('@').at(-1)} ${one.pr}`)).toEqual(expected);
});
