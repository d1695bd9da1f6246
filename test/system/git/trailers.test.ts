import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitTrailers, taskLabel, trailerValues, withTrailers } from '../../../src/system/git/commits/trailers.ts';
import { oneLine } from '../../../src/text/printable.ts';

const TREE = 'a'.repeat(40);
const ACTS = /[#!]\d+\b|(?<!\w)@\w|\[(?:skip ci|ci skip|no ci)\]|\bGH-\d|\*NO_CI\*/i;
const name = (title, occurrence = 1) => ({ plan: 'docs/plans/a.md', title, occurrence });

test('trailers that fit and are harmless say everything word for word', () => {
  expect(withTrailers('feat: x', name('Count crates', 2), TREE, ['marked done by hand'])).toBe(
    `feat: x\n\nKlique-Task: docs/plans/a.md: Count crates (#2)\nKlique-Tree: ${TREE}\nKlique-Override: marked done by hand\n`,
  );
});

test('a trailer that has a long or harmful name word for word is matched to its task', () => {
  const title = `Close #4 for @ana, ${'and more '.repeat(20)}at last`;
  const override = `accepted with failing checks: grep -c '%23 #1' ${'x'.repeat(120)}`;
  const message = `feat: x\n\nKlique-Task: docs/plans/a.md: ${title} (#2)\nKlique-Override: ${override}\n`;
  expect(trailerValues(message, 'Task')).toEqual([taskLabel(name(title, 2))]);
  expect(trailerValues(message, 'Override')).toEqual([override]);
});

test('tasks whose trailers are cut or defused alike stay apart, and a title cannot claim another task', () => {
  const long = 'Weigh '.repeat(30);
  const first = name(`${long}apples`);
  const tasks = [first, name(`${long}pears`), name(`${long}pears`, 2), name('Fix #1'), name('Fix !1')];
  const all = [...tasks, name(`Sly [id ${taskLabel(first)}]`)];
  const read = all.flatMap((task) => trailerValues(withTrailers('x', task, TREE, []), 'Task'));
  expect(read).toEqual(all.map(taskLabel));
  expect(new Set(read).size).toBe(all.length);
});

test.each([100, 72])(
  'any title and overrides give harmless lines of %i that are read back exactly, also from a squash',
  (width) => {
    const pieces = [
      'fix #12',
      '@bob',
      '[skip ci]',
      'GH-7',
      '***NO_CI***',
      'Klique-Task: x',
      '%23',
      '% ',
      '"',
      ' ',
      ' ',
    ];
    const piece = fc.oneof(
      fc.constantFrom(...pieces, 'word', '果', '🍎', 'y'.repeat(79), ' some plain words of text '),
      fc.string({ maxLength: 6 }),
    );
    const text = fc
      .array(piece, { minLength: 1, maxLength: 30, size: 'max' })
      .map((parts) => oneLine(parts.join('')) || 'x');
    const holds = fc.property(text, fc.array(text, { maxLength: 3 }), (title, overrides) => {
      const message = Buffer.from(withTrailers('feat: x', name(title), TREE, overrides, width)).toString();
      expect(message.split('\n').filter((line) => line.length > width || ACTS.test(line))).toEqual([]);
      expect(splitTrailers(message).body).toBe('feat: x\n\n');
      for (const copy of [message, message.replace(/^/gm, '    ')]) {
        expect(trailerValues(copy, 'Task')).toEqual([taskLabel(name(title))]);
        expect(trailerValues(copy, 'Override')).toEqual(overrides);
      }
    });
    fc.assert(holds, { seed: 1, numRuns: 500 });
  },
);
