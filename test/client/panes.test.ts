import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { readPlannerScreen } from '../../src/client/views/panes.ts';
import { DraftFolder } from '../../src/store/drafts.ts';
import { testBox } from '../support/box.ts';

test("a planner's pane is fitted to the screen that shows it", async () => {
  const box = testBox();
  mkdirSync(dirname(box.home.tmuxSocket), { recursive: true });
  box.tmux('new-session', '-d', '-s', new DraftFolder(box.home, 'abc').key, 'sleep 600');
  await readPlannerScreen({ home: box.home }, 'abc', { fitTo: { width: 91, height: 17 } });
  expect(box.tmux('list-windows', '-a', '-F', '#{window_width}x#{window_height}')).toBe('91x17');
});
