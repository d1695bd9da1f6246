import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';

test('a first review, a second one, the final one and klique diff all show a line that an attribute hides', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: ['spec'], final_review: true },
    agent: {
      'implementer 1 1': `work; mkdir z; echo '* binary' > z/.gitattributes; echo FIRST > z/code; complete`,
      'spec-reviewer 1 1': `report needs-changes --issue 'More'`,
      'implementer 1 2': 'seq 30000 > Gemfile.lock; echo SECOND >> z/code; complete',
    },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('spec-reviewer 1 1')).toContain('+FIRST');
  expect(box.brief('spec-reviewer 1 2')).toMatch(/Changed since then[\s\S]* FIRST\n\+SECOND[\s\S]*since-last-review/);
  expect(box.brief(`${box.calls().at(-1)} 1`)).toMatch(/\+FIRST\n\+SECOND[\s\S]*`Gemfile.lock`: \+30000 -0, shown in/);
  expect(box.calls().at(-1)).toMatch(/^final-reviewer/);
  expect((await box.expectExit(0, 'diff', '1')).stdout).toMatch(/\+30000\n[\s\S]*\+FIRST\n\+SECOND\n$/);
});

test('klique diff prints a patch that is larger than its heap', async () => {
  const box = testBox({
    config: { reviews: [], alerts: { artefact: 'show' } },
    agent: { implementer: `work; yes "$(seq -s ' ' 300)" | head -n 50000 > large.txt; complete` },
  });
  await box.expectExit(0, 'run', '--yes');
  const { code, stdout } = await box.kliqueWith({ env: { NODE_OPTIONS: '--max-old-space-size=32' } }, 'diff', '1');
  expect([code, stdout.match(/^\+1 2 3 /gm)?.length]).toEqual([0, 50_000]);
});

test("Finder's files reach no commit and are no instance, and a task can still delete one", async () => {
  const box = testBox({
    files: { 'old/.DS_Store': 'junk' },
    config: { reviews: [] },
    agent: { implementer: 'work; rm old/.DS_Store; echo x > .DS_Store; echo x > docs/.DS_Store; complete' },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.git('diff', '--name-status', 'main', 'klique/sample')).toBe('D\told/.DS_Store\nA\ttask-1.txt');
  box.write(box.home.path('instances', '.DS_Store'), 'x');
  const { stdout } = await box.klique('clean', '--all');
  expect(stdout).toContain('klique/sample');
  expect(stdout).not.toContain('.DS_Store');
});
