import { expect, test } from 'vitest';
import { shortName } from '../../src/text/short-name.ts';

test.each([
  ['/home/me/shop/', 'shop'],
  ['docs/plans/export.md', 'export'],
  ['docs/plans/export.md@pr-2', 'export@pr-2'],
  ['docs/plans/export/plan.md', 'export'],
  ['specs/001-export/tasks.md', '001-export'],
])('%s is called %s', (path, name) => expect(shortName(path)).toBe(name));
