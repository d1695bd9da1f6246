import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plainOutput, printable } from '../../src/text/printable.ts';
import { shellJoin } from '../../src/text/shell-quote.ts';
import { widthOf } from '../../src/text/width.ts';

test('wide characters take two columns, and combining marks none', () => {
  expect(['plan', '価格表', 'e\u0301', '✅'].map(widthOf)).toEqual([4, 6, 1, 2]);
});

test('printable text holds no control character but tabs and line ends', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary-ascii' }), (text) => !/(?![\t\n])\p{Cc}/u.test(printable(`${text}\x9b`))),
  );
});

test("a program's output loses its colours and all but the last state of a progress bar", () => {
  expect(plainOutput('\x1b[31mred\x1b[0m\r\n10%\r100%\n')).toBe('red\n100%\n');
});

test('quoted words come out of a shell as they went in', () => {
  const word = fc.string({ unit: 'binary-ascii' }).map((text) => text.replaceAll('\0', ''));
  const words = [...fc.sample(word, 300), '', '$(id)', '~', 'a=b', "it's"];
  const output = execFileSync('/bin/sh', ['-c', `printf '%s\\0' ${shellJoin(words)}`], { env: {}, encoding: 'utf8' });
  expect(output.split('\0').slice(0, -1)).toEqual(words);
});
