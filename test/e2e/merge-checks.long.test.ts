import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';

test('a check that passes on the merge only at its second run is named as flaky', async () => {
  const box = testBox({ config: { reviews: [], verify: ['flaky'] } });
  box.program(
    'flaky',
    `test ! -f later.txt || test -f '${box.root}/failed' || { touch '${box.root}/failed'; exit 1; }`,
  );
  await box.question('--gate', 'auto');
  await box.answer('yes');
  expect((await box.question()).kind).toBe('finish');
  box.write('later.txt', 'The base has moved.\n');
  box.git('add', 'later.txt');
  box.git('commit', '-qm', 'Later');
  await box.answer('merge');
  await box.expectExit(0, 'run');
  expect(await box.log()).toMatch(/The checks pass on the merge of \S+ into main\. Flaky, .*: flaky/);
});
