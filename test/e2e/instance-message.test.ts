import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listening, make } from '../support/instances.ts';

test('pause commits with the message of -m, which a refused commit points to', async () => {
  const box = listening();
  const { worktree, branch } = await make(box, 'idea');
  box.write(join(worktree, 'idea.txt'), 'idea\n');
  box.hook('commit-msg', 'grep -q ^feat "$1"');
  for (const action of ['pause', 'push'])
    expect((await box.expectExit(1, 'instance', action, 'idea')).stderr).toContain(`klique instance ${action} idea -m`);
  await box.expectExit(0, 'instance', 'pause', 'idea', '-m', 'feat: an idea');
  expect(box.commits(branch)).toEqual(['feat: an idea']);
});
