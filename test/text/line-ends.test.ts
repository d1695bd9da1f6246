import { expect, test } from 'vitest';
import { withLineEndsOf } from '../../src/text/line-ends.ts';

test.each([
  ['a\r\nb\r\n', 'a\nnew\nb\n', 'a\r\nnew\r\nb\r\n'],
  ['a\nb\n', 'a\r\nnew\r\n', 'a\nnew\n'],
  ['a\rb', 'a\nnew\nb', 'a\rnew\rb'],
  ['a\r\nb\nc\r\nd\r\n', 'new\nb\nc\nlast', 'new\r\nb\nc\r\nlast'],
  ['', 'a\n', 'a\n'],
])('the line ends of %j are given to %j', (model, text, expected) => {
  expect(withLineEndsOf(model, text)).toBe(expected);
});
