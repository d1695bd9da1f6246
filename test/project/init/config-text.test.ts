import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { withSettings } from '../../../src/project/init/config-text.ts';

test.each([
  '',
  '// only a comment',
  '{}',
  '/* { */ { /* none */ }',
  '{"parallel":2}',
  '{ // mine\r\n\t"parallel": 2, // why\r\n}\r\n',
])('a setting is added to %j, and every character of that stays', (old) => {
  const text = withSettings(old, [{ key: 'verify', value: ['echo "a" // b'], comment: ['one\n"line"'] }]);
  const errors = [];
  expect(parse(text, errors, { allowTrailingComma: true })).toEqual({ ...parse(old), verify: ['echo "a" // b'] });
  expect(errors).toEqual([]);
  const cuts = Array.from({ length: old.length + 1 }, (_, index) => index);
  expect(cuts.some((cut) => text.startsWith(old.slice(0, cut)) && text.endsWith(old.slice(cut)))).toBe(true);
});
