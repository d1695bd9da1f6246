import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Connection } from '../../../src/client/connection/connection.ts';
import { DraftFolder } from '../../../src/store/drafts.ts';
import { listening } from '../../support/instances.ts';
import { planOf } from '../../support/plans.ts';

const REFUSED = { problem: expect.stringContaining('than were agreed to'), cure: expect.stringMatching(/^Ask again/) };

/** A repository with this config, and a raw line to an engine that a run at its start question keeps alive. */
async function engineWith(config) {
  const box = listening({ plan: planOf(1) });
  await box.question();
  const engine = await Connection.find(box.home);
  onTestFinished(() => engine.close());
  const configure = (settings) => box.write('.klique/config.json', JSON.stringify(settings));
  configure(config);
  return { box, engine, configure, has: (mark) => existsSync(join(box.root, mark)) };
}

function newInstance({ box, engine }, more = {}) {
  const choices = { prompt: null, program: null, profile: null, base: null, autoyes: false };
  return engine.request('newInstance', { repo: box.repo, title: 'one', ...choices, wait: true, env: box.env, ...more });
}

test("an instance runs the repository's commands only when the request names exactly those", async () => {
  const it = await engineWith({ setup: ['touch "$BOX/first"'] });
  const agreed = ['Agent: listener', 'Set-up: touch "$BOX/first"'];
  await expect(newInstance(it)).rejects.toMatchObject({ ...REFUSED, exitCode: 1 });
  await expect(newInstance(it, { agreed: agreed.slice(1) })).rejects.toMatchObject(REFUSED);
  it.configure({ setup: ['touch "$BOX/second"'] });
  await expect(newInstance(it, { agreed })).rejects.toThrow('Set-up: touch "$BOX/second"');
  expect((await it.box.status()).instances).toEqual([]);

  it.configure({ setup: ['touch "$BOX/first"'] });
  await newInstance(it, { agreed });
  expect([it.has('first'), it.has('second')]).toEqual([true, false]);
});

test("a pr_command of the repository's runs only as it was shown, even if a hook of the commit changes it", async () => {
  const it = await engineWith({});
  const { box, engine } = it;
  box.git('init', '-q', '--bare', '../origin.git');
  box.git('remote', 'add', 'origin', join(box.root, 'origin.git'));
  const { id } = await newInstance(it);
  box.write(join((await box.status()).instances[0].worktree, 'work.txt'), 'work\n');
  const open = (agreed) =>
    engine.request('steerInstance', { id, action: { kind: 'pr', message: null }, agreed, env: box.env });
  const agreed = ['Pull request: touch "$BOX/first"'];

  it.configure({ pr_command: 'touch "$BOX/second"' });
  await expect(open([])).rejects.toMatchObject(REFUSED);
  await expect(open(agreed)).rejects.toMatchObject(REFUSED);
  expect(box.git('ls-remote', 'origin')).toBe('');

  box.write('../second.json', box.read('.klique/config.json'));
  box.hook('pre-commit', 'cp "$BOX/second.json" "$BOX/repo/.klique/config.json"');
  it.configure({ pr_command: 'touch "$BOX/first"' });
  await open(agreed);
  expect(box.read('.klique/config.json')).toContain('second');
  expect([it.has('first'), it.has('second')]).toEqual([true, false]);
});

test('a planner runs the program that the config names and the person was shown, whatever else is asked', async () => {
  const { box, engine, configure } = await engineWith({ default_program: 'listener --second' });
  const folder = new DraftFolder(box.home, 'abc');
  mkdirSync(folder.path(), { recursive: true });
  const agent = { command: 'listener --first', argv: ['sh', '-c', 'true'], env: {}, adapter: 'generic' };
  const idea = { feature: 'csv', isNamed: true, idea: 'csv', source: null };
  const goal = { repo: box.repo, commit: box.git('rev-parse', 'HEAD'), ...idea, agent };
  const draft = (agreed) => engine.request('draft', { id: 'abc', goal, program: null, agreed, env: box.env });

  await expect(draft([])).rejects.toMatchObject(REFUSED);
  await expect(draft(['Agent: listener --first'])).rejects.toMatchObject(REFUSED);
  expect(folder.read()).toBeNull();
  configure({ default_program: 'listener --first' });
  await draft(['Agent: listener --first']);
  expect(folder.read().order.agent.argv).toEqual(['listener', '--first']);
});

test('a yes on the terminal does not cover a config that changed after the question', async () => {
  const box = listening();
  box.write('.klique/config.json', JSON.stringify({ setup: ['true'] }));
  const terminal = box.terminal('klique new one');
  await terminal.sees('Go ahead?');
  box.write('.klique/config.json', JSON.stringify({ setup: ['touch "$BOX/unseen"'] }));
  terminal.type('y');
  await terminal.sees('exit 1');
  await terminal.sees('Set-up: touch');
  expect(existsSync(join(box.root, 'unseen'))).toBe(false);
});
