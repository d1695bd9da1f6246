import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { Client } from '../../src/client/client.ts';
import { instanceActions, taskActions } from '../../src/client/views/index.ts';
import { PLAN, testBox } from '../support/box.ts';
import { listening, pidOf } from '../support/instances.ts';
import { planOf } from '../support/plans.ts';

// The client runs from source here, and would replace an engine of any other build.
vi.mock('../../src/system/version.ts', async () => {
  const [build] = /[\d.]+\+[0-9a-f]{12}/.exec(readFileSync(join(inject('dist'), 'daemon.js'), 'utf8'));
  return { BUILD: build };
});

function clientOf(box, env = box.env) {
  // The client's own git and tmux get these of the process. Its KLIQUE_HOME must count for nothing.
  vi.stubEnv('PATH', box.env.PATH).stubEnv('HOME', box.env.HOME).stubEnv('KLIQUE_HOME', join(box.root, 'unused'));
  onTestFinished(() => vi.unstubAllEnvs());
  return new Client({ home: box.home.folder, folder: box.repo, env });
}

async function plainJson(reply) {
  const value = await reply;
  expect(JSON.parse(JSON.stringify(value))).toStrictEqual(value);
  return value;
}

async function subscribe(client) {
  const seen = [];
  const subscription = await client.subscribe(await client.snapshot(), (snapshot) => seen.push(snapshot));
  onTestFinished(() => subscription.close());
  return { seen, subscription };
}

test('a client reads the plans of the folder that it is given, with no engine', async () => {
  const box = testBox({ plan: planOf(2) });
  const client = clientOf(box);
  const { plan, engine } = await plainJson(client.snapshot());
  expect([plan.name, plan.run, plan.tasks.length, engine]).toEqual([PLAN, null, 2, 'unknown']);
  const ref = { kind: 'task', plan: plan.path, run: null, key: plan.tasks[0].key };
  expect(taskActions(plan.tasks[0], plan)).toMatchObject({ launch: 'start', canAttach: false });
  expect((await plainJson(client.details(ref))).text).toContain('Task 1');
  expect((await plainJson(client.listPlans())).plans).toMatchObject([{ path: PLAN, tasks: 2 }]);
  expect((await plainJson(client.readPlan(PLAN, false))).plan.tasks).toHaveLength(2);
  expect((await plainJson(client.planChoices()))[0].name).toBe(PLAN);
  expect((await plainJson(client.inspectProject())).settled.agent).toBe('agent');
  expect((await plainJson(client.preparePlan({ idea: 'csv export' }))).plan).toBe('docs/plans/csv-export/plan.md');

  box.write(PLAN, planOf(3));
  expect((await client.snapshot()).plan.tasks).toHaveLength(3);
  expect((await client.status(undefined, null)).engine.pid).toBeNull();
});

test('a client with no environment answers, pauses and stops a run, and what it gives is plain JSON', async () => {
  const box = testBox({ plan: planOf(2), env: { SECRET: 'of the shell' }, config: { verify: ['echo "$SECRET"'] } });
  const start = await box.question();
  const client = clientOf(box, null);
  const plan = await client.findRun(undefined);
  await plainJson(client.act({ kind: 'answer', plan, id: start.id, choice: 'yes', text: null }));
  const gate = await box.until('the gate', async () => (await client.snapshot()).questions[0]);
  expect(gate.kind).toBe('task_gate');

  const ref = await plainJson(client.findRef('1', undefined));
  expect((await plainJson(client.details(ref))).checks).toContainEqual(
    expect.objectContaining({ passed: true, output: 'of the shell' }),
  );
  expect(await plainJson(client.diff(ref))).toMatchObject([{ change: 'A', added: 1 }]);

  expect((await plainJson(client.commits(ref))).branch).toBe('klique/sample');
  expect((await plainJson(client.summary(undefined))).questions[0].id).toBe(gate.id);
  expect((await plainJson(client.history(undefined, '1'))).entries.length).toBeGreaterThan(0);
  await plainJson(client.snapshot());
  await plainJson(client.screen(ref));
  expect(await plainJson(client.status(undefined, null))).toMatchObject(await box.status());

  await expect(client.act({ kind: 'sync', plan })).rejects.toThrow('no environment');
  await subscribe(client);
  expect((await client.act({ kind: 'pause', plan })).view.mode).toBe('paused');
  expect((await client.act({ kind: 'stop', plan })).view.mode).toBe('stopped');
});

test('each subscriber is told of a change until it closes', async () => {
  const box = testBox();
  await box.question();
  const client = clientOf(box);
  const [first, second] = [await subscribe(client), await subscribe(client)];
  await box.until('both to see the engine', () => [first, second].every(({ seen }) => seen.at(-1)?.engine === 'up'));
  first.subscription.close();
  const told = first.seen.length;
  await box.answer('yes');
  await box.until('the gate', () => second.seen.at(-1).questions[0]?.kind === 'task_gate');
  expect(first.seen).toHaveLength(told);
});

test("looking neither resizes an agent's window nor brings a lost agent back", async () => {
  const box = listening();
  await box.expectExit(0, 'new', 'one');
  const client = clientOf(box);
  const instance = await plainJson(client.requireInstance('one'));
  const ref = { kind: 'instance', id: instance.id };
  await pidOf(box, instance);
  const { seen } = await subscribe(client);
  const size = () => box.tmux('list-windows', '-a', '-F', '#{window_width}x#{window_height}');
  const before = size();
  expect((await plainJson(client.screen(ref))).screen).toContain('listening as');
  expect(size()).toBe(before);
  await client.screen(ref, { fitTo: { width: 61, height: 17 } });
  expect(size()).toContain('61x17');

  box.tmux('kill-server');
  await box.until('it to be lost', () => seen.at(-1)?.instances[0].lost);
  // The change to the plan's folder comes after any revival that the loss could have caused.
  box.write(PLAN, planOf(1));
  await box.until('the plan to show', () => seen.at(-1).plan);
  expect(instanceActions(seen.at(-1).instances[0]).attach).toMatchObject({ instead: 'resume' });
  expect(box.read('../starts').trim().split('\n')).toHaveLength(1);
  await client.reviveInstances();
  await box.until('a second start', () => box.read('../starts').trim().split('\n').length === 2);
});
