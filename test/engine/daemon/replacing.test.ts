import { expect, onTestFinished, test } from 'vitest';
import { Connection, enginePid } from '../../../src/client/connection/connection.ts';
import { testBox } from '../../support/box.ts';

async function withEngine() {
  const box = testBox();
  await box.question();
  const engine = await Connection.find(box.home);
  onTestFinished(() => engine.close());
  return { box, engine };
}

test('an engine does not make way for a klique that cannot read its state, which may still stop it', async () => {
  const { box, engine } = await withEngine();
  await expect(engine.request('shutdown', { replacing: true })).rejects.toThrow(/newer klique.*Use the newer/s);
  expect(await enginePid(box.home)).toBe(engine.pid);
  await engine.request('shutdown', { replacing: false }).catch(() => null);
  await box.until('no engine', async () => (await enginePid(box.home)) === null);
});

test('a client that any engine will do for leaves one of another build running', async () => {
  const { box, engine } = await withEngine();
  const reached = await Connection.open({ home: box.home, folder: box.repo, env: box.env }, true);
  reached.close();
  expect([reached.pid, reached.build === KLIQUE_BUILD]).toEqual([engine.pid, false]);
});
