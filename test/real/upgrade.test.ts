import { cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { enginePid } from '../../src/client/connection/connection.ts';
import { testBox } from '../support/box.ts';
import { expectNothingLeft, watchTmp } from '../support/leftovers.ts';
import { plan, task } from '../support/plans.ts';
import { isAlive } from '../support/until.ts';
import { releasedDist } from './support/install-release.ts';

const PLANS = { working: [1, 2], gated: [3, 4], asking: [5, 6] };
const AGENT = {
  'implementer 1': 'echo before >> task-1.txt; mark working; await go; echo after >> task-1.txt; report complete',
  'implementer 5 1': 'work; report blocked --issue "Which colour?"',
  'spec-reviewer 1': 'mark reviewing; await upgraded; report approved',
};

/** The released klique has three runs: an agent is at work in tmux, a task is at its gate, and one has a question. */
async function underTheRelease() {
  const files = Object.entries(PLANS).map(([name, ids]) => [
    `docs/plans/${name}.md`,
    plan(...ids.map((id) => task(id))),
  ]);
  const box = watchTmp(testBox({ plan: null, files: Object.fromEntries(files), agent: AGENT }));
  const dist = join(box.root, 'lib', 'klique', 'dist');
  cpSync(releasedDist(), dist, { recursive: true });
  box.klique = (...args) => box.kliqueWith({ bin: join(dist, 'klique.js') }, ...args);
  await box.expectExit(3, 'run', 'gated', '--yes', '--gate', 'gated');
  await box.expectExit(3, 'run', 'asking', '--yes');
  const following = box.klique('run', 'working', '--yes');
  const agent = await box.marked('working');
  /** As npm does it: the old folder goes, and the new one takes its path. */
  const install = () => {
    cpSync(inject('dist'), `${dist}.new`, { recursive: true });
    rmSync(dist, { recursive: true });
    renameSync(`${dist}.new`, dist);
  };
  return { box, following, agent, install };
}

const BEFORE_THE_NEXT_COMMAND = {
  'the next command replaces the old engine': () => {},
  'the old engine first takes the report, and starts a reviewer': async (box, engine) => {
    box.mark('go');
    await box.marked('reviewing');
    expect(await enginePid(box.home)).toBe(engine);
  },
  'the old engine dies, and its supervisor starts the new one': (box) => box.killEngine(),
};

test.each(Object.entries(BEFORE_THE_NEXT_COMMAND))('live runs outlast an upgrade when %s', async (_, meanwhile) => {
  const { box, following, agent, install } = await underTheRelease();
  const format = () => JSON.parse(box.read(box.home.state)).version;
  const asked = ({ questions }) => questions.map(({ id, kind, task, choices }) => ({ id, kind, task, choices }));
  const [engine, before] = [await enginePid(box.home), await box.status()];
  const [history] = (await box.log('--plan', 'gated')).split('Briefs, reports and output');

  install();
  expect(asked(await box.status())).toEqual(asked(before));
  expect([format(), await enginePid(box.home), isAlive(agent)]).toEqual([1, engine, true]);
  await meanwhile(box, engine);

  const [gate, question] = before.questions;
  expect([gate.kind, question.kind]).toEqual(['task_gate', 'blocked']);
  await box.answer(gate.id, 'auto');
  await box.answer(question.id, 'retry', '--text', 'Make it green.');
  expect([format(), isAlive(engine)]).toEqual([2, false]);
  for (const name of ['go', 'upgraded']) box.mark(name);
  for (const name of ['gated', 'asking']) await box.expectExit(0, 'run', name);
  await box.until('the last run to finish', () => box.runs().every(({ mode }) => mode === 'finished'));
  // The command that was following is still the old program.
  expect(await following).toMatchObject({ code: 1, stderr: expect.stringContaining('klique run follows it again') });

  const roles = ['implementer', 'spec-reviewer', 'quality-reviewer'];
  const stages = Object.values(PLANS).flatMap((ids) => ids.flatMap((id) => roles.map((role) => `${role} ${id}`)));
  expect(box.calls().sort()).toEqual([...stages, 'implementer 5'].sort());
  for (const [name, ids] of Object.entries(PLANS))
    expect(box.commits(`klique/${name}`)).toEqual(ids.map((id) => `feat: part ${id}`));
  expect(box.git('show', 'klique/working:task-1.txt')).toBe('before\nafter');
  expect(box.git('show', 'klique/gated:task-3.txt')).toBe('task 3, attempt 1');
  expect(box.git('show', 'klique/asking:task-5.txt')).toBe('task 5, attempt 1\ntask 5, attempt 2');
  expect(box.brief('implementer 5 2')).toContain('Make it green.');
  expect(await box.log('--plan', 'gated')).toContain(history);
  await expectNothingLeft(box);
});
