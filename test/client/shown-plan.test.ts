import { expect, test } from 'vitest';
import { shownPlan } from '../../src/client/views/shown-plan.ts';
import { Home } from '../../src/store/home.ts';
import { folder } from '../project/trackers/folder.ts';

test('a plan whose file was found missing before its run was is gone once that is too', () => {
  const box = folder({ 'repo/README.md': '' });
  const plan = box.path('repo/plan.md');
  const runs = [{ plan, id: 'declined' }];
  const stored = { list: () => runs };
  const project = { home: new Home(box.path('k')), repo: box.path('repo'), stored, known: () => [], runOf: () => null };
  // The first reading is only a quick one.
  expect(shownPlan(project, plan).reread().isGone).toBe(false);
  runs.pop();
  expect(shownPlan(project, plan).isGone).toBe(true);
});
