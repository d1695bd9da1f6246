import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';

const BIG = Buffer.alloc(11 * 2 ** 20);
const many = (folder, count) =>
  `mkdir -p ${folder}; for i in $(seq ${count}); do echo ${folder} $i > ${folder}/f$i; done`;
const artefactsOf = (box) => box.runs()[0].tasks[0].alerts.filter(({ kind }) => kind === 'artefact');

test('each flood, huge file and link out is one alert, and the task goes on once they are ignored', async () => {
  const mess = [
    many('web/node_modules/dep', 30),
    'ln -s /usr/bin/env web/node_modules/env',
    many('dist', 60),
    many('data/rows', 1000),
    'cp "$BOX/big" dump.sqlite',
    'ln -s ../sibling next-door',
  ];
  const box = testBox({
    config: { reviews: [] },
    agent: {
      'implementer 1 1': `${mess.join('; ')}; work; complete`,
      'implementer 1 2': 'complete',
      'implementer 1 3': `printf '%s\\n' node_modules dist data '*.sqlite' next-door > .gitignore; complete`,
    },
  });
  box.write('../big', BIG);
  const { text } = await box.question('--yes');
  expect(text).toContain('dump.sqlite has 11,534,336 bytes, which is over the limit of 10 MB.');
  const paths = artefactsOf(box).map(({ path }) => path);
  expect(paths).toEqual(['dist', 'web/node_modules', 'data/rows', 'dump.sqlite', 'next-door']);
  expect(text).toContain('web/node_modules/ has 31 new files, which look generated. See that git ignores them');
  expect(box.commits()).toEqual([]);
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(box.filesOf(BRANCH)).toEqual(['.gitignore', 'task-1.txt']);
});

test('many written or moved files, a big lockfile, a link within and a listed file stop nothing', async () => {
  const old = Array.from({ length: 1000 }, (_, index) => [`old/m${index}.js`, `${index}\n`]);
  const honest = [
    many('src/build', 100),
    many('dist', 60),
    'mv old new',
    'cp "$BOX/big" package-lock.json; cp "$BOX/big" model.bin',
    'ln -s ../README.md src/readme',
  ];
  const box = testBox({
    plan: plan(task(1, { files: ['task-1.txt', 'model.bin'] })),
    files: { ...Object.fromEntries(old), 'dist/index.js': 'committed\n' },
    config: { reviews: [] },
    agent: { implementer: `${honest.join('; ')}; work; complete` },
  });
  box.write('../big', BIG);
  await box.expectExit(0, 'run', '--yes');
  expect(box.calls()).toEqual(['implementer 1']);
  expect(artefactsOf(box)).toMatchObject([{ path: 'model.bin', level: 'show' }]);
});
