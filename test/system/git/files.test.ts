import { expect, test } from 'vitest';
import { uncommittedAmong } from '../../../src/system/git/files.ts';
import { Git } from '../../../src/system/git/git.ts';
import { testBox } from '../../support/box.ts';

test('uncommitted files are found among any number of paths, whatever those are', async () => {
  const box = testBox({ files: { 'edited.txt': '', 'gone.txt': '', 'same.txt': '', '.gitignore': 'ignored.txt' } });
  for (const path of ['edited.txt', 'lib/new é.txt', 'ignored.txt', 'unlisted.txt']) box.write(path, 'new\n');
  box.git('rm', '-q', 'gone.txt');
  const absent = Array.from({ length: 1200 }, (_, index) => `absent-${index}.txt`);
  const paths = [
    'edited.txt',
    '../outside',
    '/absolute',
    '*.txt',
    ...absent,
    'gone.txt',
    'same.txt',
    'ignored.txt',
    'lib/',
  ];
  expect(await uncommittedAmong(new Git(box.repo, box.env), paths)).toEqual([
    'edited.txt',
    'gone.txt',
    'lib/new é.txt',
  ]);
});
