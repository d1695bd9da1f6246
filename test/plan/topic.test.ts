import { expect, it } from 'vitest';
import { topicOf } from '../../src/plan/topic.ts';

it.each([
  ['docs/plans/2031-04-09-crate-count.md', 'crate-count'],
  ['20310409-v1.2-upgrade.md', 'v1.2-upgrade'],
  ['docs/plans/2031-04-09-prices/plan.md', 'prices'],
  ['/repo/prices/plan.local.md', 'prices'],
  ['specs/001-prices/tasks.md', '001-prices'],
  ['./plan.md', 'plan'],
  ['2031-04-09.md', '2031-04-09'],
])('names %s %s', (path, topic) => {
  expect(topicOf(path)).toBe(topic);
});
