import { existsSync, readFileSync } from 'node:fs';
import { expect, inject, test } from 'vitest';
import { Headless } from '../../src/supervise/hosts/headless.ts';
import { exitCodeIn, isStarted, launch } from '../../src/system/runner/launcher.ts';
import { folder } from '../project/trackers/folder.ts';

function launcher() {
  const box = folder({ 'attempt/.keep': '', 'work tree/input': 'fed' });
  const headless = new Headless(box.path(''));
  const host = {
    spawn: (argv) => headless.spawn(argv, 'attempt'),
    isAlive: async () => (await headless.pane())?.isDead === false,
  };
  const place = { folder: box.path('attempt'), isHeadless: true, fifo: box.path('attempt/environment') };
  return { box, place, start: (prepare) => launch(place, host, prepare) };
}

test('a program gets its arguments, folder, input and environment as they are, and the script holds none', async () => {
  const { box, place, start } = launcher();
  const odd = `'"; $(echo ran) \n\\`;
  await start(async () => ({
    argv: ['sh', '-c', 'printf "%s|" "$1" "$2" "$KEY" "$(basename "$PWD")"; cat; exit 3', 'sh', odd, ''],
    cwd: box.path('work tree'),
    env: { PATH: inject('tools'), KEY: 'hidden' },
    stdin: box.path('work tree/input'),
  }));
  await expect.poll(() => exitCodeIn(place.folder), { timeout: 30_000 }).toBe(3);
  expect(readFileSync(box.path('attempt/stdout.log'), 'utf8')).toBe(`${odd}||hidden|work tree|fed`);
  expect(readFileSync(box.path('attempt/launch.sh'), 'utf8')).not.toContain('hidden');
});

test('when the program cannot be worked out, the launcher has gone by the time that the failure is told', async () => {
  const { place, start } = launcher();
  await expect(start(() => Promise.reject(new Error('No brief.')))).rejects.toThrow('No brief.');
  expect([isStarted(place.folder), exitCodeIn(place.folder), existsSync(place.fifo)]).toEqual([false, 125, false]);
});
