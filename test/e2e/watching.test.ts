import { readFileSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, inject, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { becomes, linesOf, listening, make } from '../support/instances.ts';

test("a dead agent's pane is read once, and a report that is written by hand still moves its task on", async () => {
  const box = testBox({
    config: { reviews: [] },
    agent: { implementer: 'work; printf %s "$KLIQUE_REPORT" > "$BOX/report-path"; exit 1' },
  });
  box.write('../bin/tmux', `#!/bin/sh\necho "$*" >> ${box.root}/tmux-calls; exec ${inject('tools')}/tmux "$@"\n`);
  expect((await box.question('--yes')).kind).toBe('blocked');
  const calls = (name) => linesOf(box, 'tmux-calls').filter((line) => line.includes(name)).length;
  const [captures, lists] = [calls('capture-pane'), calls('list-panes')];
  const report = box.read('../report-path');
  await box.until('three more looks', () => {
    box.write(`${dirname(report)}/wake`, '');
    return calls('list-panes') >= lists + 3;
  });
  expect([captures > 0, calls('capture-pane')]).toEqual([true, captures]);

  await box.kliqueWith({ env: { KLIQUE_REPORT: report } }, 'report', 'complete');
  await box.until('the commit', async () => (await box.tasks())[0].phase === 'done');
});

test("counting an instance's lines leaves its index alone, and the person's tmux options apply", async () => {
  const box = listening();
  box.write(box.home.path('tmux.conf'), 'set -g history-limit 123\n');
  const { worktree } = await make(box, 'idle');
  const index = `${box.git('-C', worktree, 'rev-parse', '--absolute-git-dir')}/index`;
  const before = readFileSync(index);
  // A plain `git status` would now write the index.
  utimesSync(`${worktree}/README.md`, 1, 1);
  await box.expectExit(0, 'send', 'idle', 'do echo line > new.txt');
  await becomes(box, 'idle', { added: 1 });
  expect(readFileSync(index).equals(before)).toBe(true);
  expect(box.tmux('show', '-gv', 'history-limit')).toBe('123');
});
