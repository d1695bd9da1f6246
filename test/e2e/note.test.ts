import { expect, test } from 'vitest';
import { PLAN, testBox } from '../support/box.ts';

const notesOf = async (box) => (await box.plan()).notes;

test('a running, a paused and a stopped run take notes, which can be listed and taken back', async () => {
  const box = testBox({ config: { reviews: [] }, agent: { implementer: 'mark working; hang' } });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  await box.expectExit(0, 'note', 'Use', 'tabs.');
  await box.expectExit(0, 'pause');
  await box.expectExit(0, 'note', ' Two\nlines \x1b[2J ', '--plan', PLAN);
  await box.expectExit(0, 'stop');
  await box.expectExit(0, 'engine', 'stop');
  await box.expectExit(0, 'note', 'No floats.');
  expect(await box.plan()).toMatchObject({ mode: 'stopped', notes: ['Use tabs.', 'Two\nlines \x1b[2J', 'No floats.'] });
  expect((await box.expectExit(0, 'note')).stdout).toContain('  1  Use tabs.\n  2  Two\n     lines \\x1b[2J\n  3  No');
  expect((await box.klique('complete', 'fish', '--', 'klique note --remove ')).stdout).toContain('3\tNo floats.');

  expect((await box.expectExit(0, 'note', '--remove', '2')).stdout).toContain('2  No floats.');
  expect(await notesOf(box)).toEqual(['Use tabs.', 'No floats.']);
  expect(await box.log()).toContain('You took a note back.');
});

test('a note that cannot be taken is refused with the cure, and changes nothing', async () => {
  const box = testBox({ config: { reviews: [] } });
  const refusal = async (code, ...args) => (await box.expectExit(code, 'note', ...args)).stderr;
  expect(await refusal(2, 'Early')).toContain('No plan has been run');
  await box.question();
  expect((await box.expectExit(0, 'note')).stdout).toContain('has no standing notes');
  expect(await refusal(2, ' ')).toContain('The note is empty');
  expect(await refusal(2, 'é'.repeat(1001))).toMatch(/2002 bytes, and the limit is 2000.*Shorten it/s);
  for (const letter of 'abcd') await box.expectExit(0, 'note', letter.repeat(2000));
  expect(await refusal(2, 'e')).toMatch(/the limit is 8000.*--remove N/s);
  for (const number of ['0', '5']) expect(await refusal(2, '--remove', number)).toContain('has 4 notes');
  expect(await refusal(2, '--remove', 'last')).toContain("Give a note's number");
  expect(await refusal(2, '--remove', '1', 'New')).toContain('takes no text');
  expect(await notesOf(box)).toHaveLength(4);

  await box.expectExit(0, 'run', '--yes');
  expect(await refusal(1, 'Late')).toMatch(/has finished.*klique fix/s);
  // `klique fix` would still brief its agents with them.
  await box.expectExit(0, 'note', '--remove', '1');
  expect(await box.plan()).toMatchObject({ mode: 'finished', notes: [...'bcd'].map((letter) => letter.repeat(2000)) });
});
