import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { openScreen } from '../support/screen.ts';

test('v reviews an instance, shows the verdict, and sends the findings to its agent', async () => {
  const box = testBox({
    plan: null,
    config: { reviews: ['combined'] },
    agent: { reviewer: 'report needs-changes --issue "notes.txt:1: say more"' },
  });
  box.program('chat', 'echo draft > notes.txt; mark written; cat >> "$BOX/heard"');
  await box.expectExit(0, 'new', 'notes', '-p', 'chat');
  await box.marked('written');
  const screen = await openScreen(box);
  await screen.sees(/notes .*ready/);
  screen.press('v');
  await screen.sees('Esc later');
  await screen.answers('y');
  await screen.sees('Press v for the whole verdict.');

  screen.write('Gv');
  await screen.sees('s send the findings');
  await screen.sees('notes.txt:1: say more');
  screen.press('s');
  await box.until('the findings to arrive', () => box.read('../heard').includes('notes.txt:1: say more'));
  await screen.seesNo('s send the findings');
  expect(box.calls()).toEqual(['reviewer 1']);
});

test('d builds one task from a sentence, after its start question, and a no leaves no row', async () => {
  const box = testBox({ plan: null, config: { reviews: [], task_gate_mode: 'auto' } });
  const screen = await openScreen(box);
  screen.write('dSomething else\r');
  await screen.sees('Esc later');
  await screen.answers('n');
  await screen.sees('No plan and no instance.');

  screen.write('dAdd a file for $(it)\r');
  await screen.sees('Esc later');
  await screen.answers('y');
  await screen.sees(/T1: Add a file for \$\(it\) +done/);
  expect(box.brief('implementer 1 1')).toContain('Add a file for $(it)');
});
