import type { ReadOptions, Task } from '../../src/plan/model.ts';
import { readPlan } from '../../src/plan/read.ts';

export function fence(language: string, ...lines: string[]): string {
  return [`\`\`\`${language}`, ...lines, '```'].join('\n');
}

/** Reads the lines as the body of a plan's only task. */
export function taskWith(lines: string[], options?: ReadOptions): Task {
  const [task] = readPlan(['### Task 1: Count the crates', ...lines].join('\n'), options).tasks;
  if (!task) throw new Error('The fixture holds no task.');
  return task;
}

export const ORCHARD = [
  '# Orchard ledger',
  '',
  '**Goal:** Track each crate',
  'from tree to market.',
  '**Design doc:** docs/orchard-design.md',
  '',
  '## PR 1: Counting',
  '',
  'Weights are in grams.',
  '',
  '### Task 1: Add the crate type',
  '',
  '**Files:**',
  '- Create: `src/crate.ts`',
  '- Modify: `src/index.ts:4-9`',
  '',
  '**Step 1: Run the test to verify it fails**',
  '',
  'Run: `npm test -- crate`',
  'Expected: FAIL',
  '',
  '- [ ] **Step 2: Verify**',
  '',
  'Run: `npm test`',
  'Expected: PASS',
  '',
  '**Step 3: Commit**',
  '',
  fence('bash', 'git add src', 'git commit -m "feat: add crates"'),
  '',
  '**Acceptance Criteria:**',
  '- [ ] A crate has a weight',
  '  and a variety',
  '',
  '→ Open PR: "Count crates"',
  '',
  '---',
  '',
  '## PR 2: Selling',
  '',
  '### Task 2: Price a crate',
  '',
  'Use the type from Task 1.',
  '',
  '## Risks',
  '',
  'Frost.',
  '',
  '-> Open PR: “Sell crates”',
].join('\n');
