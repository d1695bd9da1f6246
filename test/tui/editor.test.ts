import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';
import { openScreen } from '../support/screen.ts';

const ODD_PLAN = "docs/plans/it's $(touch owned) *.md";

test('e and E hand the plan and the worktree to the editor, with its flags, and the screen comes back whole', async () => {
  const box = testBox({ plan: null, files: { [ODD_PLAN]: planOf(1) }, agent: { 'spec-reviewer': 'mark up; hang' } });
  box.program(
    'my editor',
    `trap 'echo interrupted' INT; printf '<%s>' "$@" "$PWD" > "$BOX/opened"; echo editing
    until read -r reply; do :; done; [ -d "$2" ] || printf '\\n### Task 2: %s\\n' "$reply" >> "$2"`,
  );
  const screen = await openScreen(box, { command: `EDITOR=false VISUAL="'my editor' --wait" klique` });
  screen.press('E');
  await screen.sees('Select an instance, or a task or a section that has been started.');
  screen.press('e');
  await screen.sees('editing');
  expect(screen.ask('#{alternate_on} #{mouse_any_flag}')).toBe('0 0');
  expect(box.read('../opened')).toBe(`<--wait><${box.repo}/${ODD_PLAN}><${box.repo}>`);
  screen.press('C-c');
  await screen.sees('interrupted');
  screen.resize(130, 30);
  screen.write('Typed in\r');
  await screen.sees('T2: Typed in');
  await screen.sees(/^╰─+╯╰.*╯\n.*q quit$/m);
  expect(screen.ask('#{alternate_on} #{mouse_any_flag}')).toBe('1 1');

  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('up');
  await screen.sees('spec reviewer · agent');
  screen.press('E');
  await screen.sees('klique undoes what changes');
  screen.press('y');
  await screen.seesNo('╭');
  screen.press('Enter');
  await screen.sees('q quit');
  const worktree = await box.worktree();
  expect(box.read('../opened')).toBe(`<--wait><${worktree}><${worktree}>`);
  expect(box.git('status', '--porcelain')).not.toContain('?? owned');
});

test.each([
  ['', 'No editor is set. Start klique with VISUAL or EDITOR set, as in EDITOR=vim.'],
  ['VISUAL= EDITOR=nowhere', 'The editor "nowhere" was not found. EDITOR names it.'],
  ['VISUAL="sh -c \'exit 4\'"', 'The editor "sh -c \'exit 4\'" exited with 4. VISUAL names it.'],
])('with "%s", e says what is wrong', async (variables, message) => {
  const box = testBox();
  const screen = await openScreen(box, { command: `${variables} klique`, width: 80, height: 24 });
  screen.press('e');
  await screen.sees(message);
  await screen.selects('T1');
});
