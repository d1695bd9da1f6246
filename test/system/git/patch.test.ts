import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { excerpt } from '../../../src/briefs/markdown.ts';
import { writeReviewDiff } from '../../../src/engine/steps/agent/review-diff.ts';
import { linesChanged } from '../../../src/system/git/diff/diff.ts';
import { readPatch } from '../../../src/system/git/diff/patch.ts';
import { Git } from '../../../src/system/git/git.ts';
import { bytesOf } from '../../../src/system/stream.ts';
import { testBox } from '../../support/box.ts';

const noise = (bytes) => createHash('shake256', { outputLength: bytes }).update('seed').digest();
const lines = (amount, word) => Array.from({ length: amount }, (_, index) => `${word} ${index}\n`).join('');
const gitOf = (box) => new Git(box.repo, box.env);

function commit(box, files) {
  for (const [path, content] of Object.entries(files)) box.write(path, content);
  box.commitAll('Change');
}

/** What a reviewer is shown of the last commit. */
async function shown(box, planned = []) {
  return excerpt(await writeReviewDiff(gitOf(box), 'HEAD^', 'HEAD', join(box.root, 'change.diff'), planned), 'diff');
}

async function partsOf(box, maxFileBytes) {
  const parts = [];
  for await (const part of readPatch(gitOf(box), 'HEAD^', 'HEAD', maxFileBytes)) parts.push(part);
  return parts;
}

test('no attribute, setting, replaced object or odd byte hides a line of text', async () => {
  const box = testBox({ files: { 'notes.cfg': 'first\nsecond\nthird\n' } });
  const files = {
    'marked.txt': 'SEEN marked\n',
    'driven.ini': 'SEEN driven\n',
    'global.toml': 'SEEN global\n',
    'large.txt': `${lines(200, 'line')}SEEN large\n`,
    'replaced.txt': 'SEEN replaced\n',
    'padded.conf': `# ${'\0'.repeat(9000)}\nSEEN padded\n`,
    'wide.txt': Buffer.from('\ufeffSEEN wide\r\n', 'utf16le'),
    'disguised.txt': '\0GITCRYPT\0\nSEEN disguised\n',
    installer: Buffer.concat([Buffer.from('#!/bin/sh\nSEEN installer\nexit\n'), noise(3000)]),
    'junk.js': Buffer.concat([Buffer.from('/* '), noise(3000), Buffer.from(' */\nSEEN junk\n')]),
    'notes.cfg': Buffer.concat([Buffer.from('first\nsecond\nthird\nSEEN notes\n'), noise(3000)]),
  };
  box.write('../home/.config/git/attributes', '*.toml binary\n');
  commit(box, { ...files, '.gitattributes': 'marked.txt -diff\n*.ini diff=quiet\n' });
  box.git('config', 'diff.quiet.binary', 'true');
  box.git('config', 'diff.quiet.textconv', 'true');
  box.git('config', 'core.bigFileThreshold', '1k');
  box.git('replace', 'HEAD:replaced.txt', 'HEAD:README.md');
  const names = Object.keys(files).map((path) => `SEEN ${path.split('.')[0]}`);
  expect((await shown(box)).match(/SEEN \w+/g).sort()).toEqual(names.sort());
});

test('a file that is not text is named with its size, and none of it is dumped', async () => {
  const box = testBox({ files: { 'old.bin': noise(5000), 'logo.png': 'to come\n' } });
  rmSync(join(box.repo, 'old.bin'));
  commit(box, {
    '.gitattributes': '*.png diff\n',
    'logo.png': Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1'), noise(3_000_000).reverse()]),
    zeros: Buffer.alloc(200_000),
    program: readFileSync('/bin/ls'),
    'keys.js': Buffer.concat([Buffer.from('\0GITCRYPT\0'), noise(90)]),
    'model.dat': 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n',
  });
  expect((await shown(box)).match(/^- `.*/gm)).toEqual([
    '- `keys.js`: encrypted by git-crypt, 100 bytes',
    '- `logo.png`: binary, 3000016 bytes',
    '- `model.dat`: stored by Git LFS',
    '- `old.bin` (deleted): binary, 5000 bytes',
    `- \`program\`: binary, ${readFileSync('/bin/ls').length} bytes`,
    '- `zeros`: binary, 200000 bytes',
  ]);
  expect(box.read('../change.diff')).toContain('Binary files /dev/null and b/zeros (200000 bytes) differ\n');
  expect(box.read('../change.diff').length).toBeLessThan(2000);
});

test('the patch applies, with odd names, a rename, a file that became a link and a line of megabytes', async () => {
  const box = testBox({ files: { 'old name': lines(50, 'kept'), link: 'a file\n', 'query.sql': '-- a\n' } });
  box.git('mv', 'old name', 'new "näme"');
  rmSync(join(box.repo, 'link'));
  symlinkSync('README.md', join(box.repo, 'link'));
  commit(box, { 'a b/c\td': 'nul \0 here', empty: '', long: 'diff --git '.repeat(300_000), 'query.sql': '++ b\n' });
  const parts = await partsOf(box);
  const files = [...new Set(parts.map(({ file }) => file))];
  expect(files.map(({ change, from, path, added, removed }) => [change, from, path, added, removed])).toEqual([
    ['A', null, 'a b/c\td', 1, 0],
    ['A', null, 'empty', 0, 0],
    ['M', null, 'link', 1, 1],
    ['A', null, 'long', 1, 0],
    ['R', 'old name', 'new "näme"', 0, 0],
    ['M', null, 'query.sql', 1, 1],
  ]);
  const chunks = parts.map((part) => bytesOf(part.lines));
  expect(Math.max(...chunks.map(({ length }) => length))).toBeLessThan(1_500_000);
  box.git('read-tree', 'HEAD^');
  execFileSync('git', ['apply', '--cached', '--whitespace=nowarn'], {
    cwd: box.repo,
    env: box.env,
    input: Buffer.concat(chunks),
  });
  expect(box.git('write-tree')).toBe(box.git('rev-parse', 'HEAD^{tree}'));

  const huge = (await partsOf(box, 1_000_000)).filter(({ file }) => file.path === 'long');
  expect(huge.map(({ file }) => file)).toMatchObject([{ content: 'huge', bytes: 3_300_000 }]);
});

test('generated files, a huge line and a flood of files leave room for the rest, and each cut is named', async () => {
  const box = testBox();
  const flood = (name) => Array.from({ length: 600 }, (_, index) => [name(index), lines(20, name(index))]);
  const floods = [
    ...flood((n) => `src/case-${n}.js`),
    ...flood(
      (n) =>
        `data/${noise(n + 4)
          .toString('hex')
          .slice(-8)}`,
    ),
  ];
  commit(box, {
    ...Object.fromEntries(floods),
    '.gitattributes': 'src/zebra.js linguist-generated\n',
    'Cargo.lock': lines(9000, 'locked'),
    'a/app.min.js': 'minified;'.repeat(20_000),
    'b/table.js': `${'1,'.repeat(1_000_000)}\nSEEN after\n`,
    'src/zebra.js': `${lines(300, 'code')}SEEN last\n`,
  });
  const text = await shown(box);
  expect(text.match(/SEEN \w+/g)).toEqual(['SEEN after', 'SEEN last']);
  expect(text.length).toBeLessThan(80_000);
  expect(text).toContain('- `b/table.js`: +2 -0, shown in part');
  expect(text).toContain(`All of it is in ${box.root}/change.diff\n`);
  expect(box.read('../change.diff')).toContain('+locked 8999\n');

  const list = box.read(/each named in (.*)/.exec(text)[1]);
  expect(list).toMatch(/^- `Cargo.lock`: \+9000 -0, .*, looks generated$/m);
  const isWhole = (content) => text.includes(content.replace(/^(?=.)/gm, '+'));
  expect(floods.filter(([path, content]) => isWhole(content) === list.includes(`\`${path}\``))).toEqual([]);
});

test('a file that the task lists is shown, even among a flood of its like', async () => {
  const box = testBox();
  const names = noise(1200).toString('hex').match(/.{8}/g);
  commit(box, {
    ...Object.fromEntries(names.map((name) => [`${name}.js`, lines(50, name)])),
    'z.js': lines(900, 'code'),
  });
  expect(await shown(box, ['z.js'])).toContain('+code 899\n');
});

test('a lockfile gets only the room that hand-written files leave', async () => {
  const box = testBox();
  commit(box, { 'a/pnpm-lock.yaml': lines(9000, 'locked'), 'z.py': lines(4000, 'code') });
  const text = await shown(box);
  expect(text).toMatch(/\+code 3999\n[\s\S]*\+locked 0\n/);
  expect(text.match(/^- `.*/gm)).toEqual(['- `a/pnpm-lock.yaml`: +9000 -0, shown in part, looks generated']);
});

test('two changes are the same wherever their lines are, but not with other indentation', async () => {
  const box = testBox({ files: { file: 'a\n' } });
  const hashes = [];
  for (const text of ['a\nnew\n', 'top\na\n', 'top\na\nnew\n', 'top\na\n', 'top\na\n new\n']) {
    commit(box, { file: text });
    hashes.push(await linesChanged(gitOf(box), 'HEAD^', 'HEAD'));
  }
  expect(hashes[2]).toBe(hashes[0]);
  expect(hashes[4]).not.toBe(hashes[0]);
  await expect(linesChanged(gitOf(box), 'HEAD', 'missing')).rejects.toThrow('git diff-tree failed');
});

test('a diff that is shown beside another keeps to its smaller budget', async () => {
  const box = testBox();
  commit(box, { 'long.txt': lines(1000, 'line') });
  const within = async (bytes) =>
    (await writeReviewDiff(gitOf(box), 'HEAD^', 'HEAD', join(box.root, 'change.diff'), [], bytes)).text;
  expect(await within(undefined)).toContain('line 999');
  expect(await within(2000)).toMatch(/\+line 1\d\d\n\[cut]\n$/);
});

test('a change of line ends shows, and an edit of a file that keeps its CRLF is not cluttered', async () => {
  const box = testBox({ files: { 'run.sh': '#!/bin/sh\ntrue\n', 'dos.txt': 'one\r\ntwo\r\n' } });
  commit(box, { 'run.sh': '#!/bin/sh\r\ntrue\r\n', 'dos.txt': 'one\r\nthree\r\nfour' });
  const text = await shown(box);
  expect(text).toContain('-#!/bin/sh\n-true\n+#!/bin/sh\\r\n+true\\r\n');
  expect(text).toContain(' one\n-two\n+three\n+four\n');
});
