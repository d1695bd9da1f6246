const FENCE = '```';

export const PLAN_PATH = 'docs/plans/word-tools.md';

function task(id: number, title: string, name: string, what: string): string {
  return `### Task ${id}: ${title}

**Files:**
- Create: \`src/${name}.mjs\`
- Test: \`test/${name}.test.mjs\`

**Step 1: Write the function and its test**

${what}

**Step 2: Verify**

Run: \`node --test test/${name}.test.mjs\`
Expected: PASS

**Step 3: Commit**

${FENCE}bash
git commit -m "feat: ${title.toLowerCase()}"
${FENCE}
`;
}

/** The sample repository's first commit. */
export const SAMPLE_FILES = {
  'README.md': '# word-tools\n\nA sample project for the klique demo.\n',
  [PLAN_PATH]: `# Word tools

**Goal:** Add three small functions for working with text.

## Phase 1: Basics

${task(1, 'Split text into words', 'words', '`words(text)` gives the words in lower case.')}
${task(2, 'Count words', 'count', '`count(text)` gives a map from each word to how often it occurs.')}
## Phase 2: Reports

${task(3, 'Find the commonest words', 'top', '`top(text, n)` gives the n commonest words. Ties go in alphabetical order.')}`,
};

function test(name: string, ...assertions: string[]): string {
  return `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${name} } from '../src/${name}.mjs';

test('${name}', () => {
${assertions.map((assertion) => `  assert.deepEqual(${assertion});`).join('\n')}
});
`;
}

const countWith = (start: number) => `import { words } from './words.mjs';

export function count(text) {
  const counts = new Map();
  for (const word of words(text)) counts.set(word, (counts.get(word) ?? ${start}) + 1);
  return counts;
}
`;

const topWith = (order: string) => `import { count } from './count.mjs';

export function top(text, n) {
  const ranked = [...count(text)].sort(([a, timesA], [b, timesB]) => ${order});
  return ranked.slice(0, n).map(([word]) => word);
}
`;

interface Round {
  summary: string;
  files: Record<string, string>;
}

/** What the scripted implementer writes for each task: at first, and in a fix round. */
export const ROUNDS: Record<string, Round[]> = {
  1: [
    {
      summary: 'Added words() with a test',
      files: {
        'src/words.mjs': 'export function words(text) {\n  return text.toLowerCase().match(/\\p{L}+/gu) ?? [];\n}\n',
        'test/words.test.mjs': test('words', "words('Hello, world!'), ['hello', 'world']"),
      },
    },
  ],
  2: [
    {
      // This claim is not true, and klique does not take its word for it.
      summary: 'Added count(); all tests pass',
      files: { 'src/count.mjs': countWith(1), 'test/count.test.mjs': test('count', "count('a b a').get('a'), 2") },
    },
    { summary: 'Counts now start at zero', files: { 'src/count.mjs': countWith(0) } },
  ],
  3: [
    {
      summary: 'Added top() with a test',
      files: { 'src/top.mjs': topWith('timesB - timesA'), 'test/top.test.mjs': test('top', "top('b a b', 1), ['b']") },
    },
    {
      summary: 'Ties now go in alphabetical order, with a test',
      files: {
        'src/top.mjs': topWith('timesB - timesA || a.localeCompare(b)'),
        'test/top.test.mjs': test('top', "top('b a b', 1), ['b']", "top('b a', 2), ['a', 'b']"),
      },
    },
  ],
};
