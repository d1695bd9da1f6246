import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { importSource } from '../scripts/source.mjs';

const BYTES = 5 * 1024 * 1024;
const RUNS = 3;

/** @param {string} head @param {(index: number) => string} piece @param {number} bytes */
function filled(head, piece, bytes) {
  const parts = [head];
  for (
    let size = Buffer.byteLength(head), next = piece(1);
    size + Buffer.byteLength(next) <= bytes;
    next = piece(parts.length)
  ) {
    parts.push(next);
    size += Buffer.byteLength(next);
  }
  return parts.join('');
}

const TASK = '# Plan\n\n### Task 1: Count\n\n';
const CODE = Array.from({ length: 60 }, (_, row) => `  const crate${row} = await weigh(orchard.rows[${row}]);`).join(
  '\n',
);

/** @param {number} id @param {string} code */
const task = (id, code) => `### Task ${id}: Weigh crate ${id}

**Files:**
- Create: \`src/crate-${id}.ts\`
- Test: \`test/crate-${id}.test.ts\`

The scale from Task ${id - 1} gives grams, and the ledger wants whole kilos. See \`docs/scale.md\`.

- [ ] **Step 1: Write the failing test**

\`\`\`ts
${code}
\`\`\`

- [ ] **Step 2: Run it and see it fail**

Run: \`npx vitest run test/crate-${id}.test.ts\`
Expected: FAIL, weigh is not defined

- [ ] **Step 3: Verify**

Run: \`npx vitest run test/crate-${id}.test.ts\`
Expected: PASS

- [ ] **Step 4: Commit**

\`\`\`bash
git add src test
git commit -m "feat: weigh crate ${id}"
\`\`\`

`;

/** @param {number} id */
const feature = (id) =>
  `- [ ] ${id}. Weigh row ${id}\n${[1, 2, 3, 4]
    .map(
      (item) =>
        `  - [ ] ${id}.${item} Weigh tree ${item}\n${'    - Put each crate on the scale, and write its weight in the ledger under the row.\n'.repeat(13)}    - _Requirements: 1.${item}_\n`,
    )
    .join('')}\n`;

/** @param {number} id */
const linkedTask = (id) =>
  task(
    id,
    `export function weigh${id}Crates() {\n${`  weigh${id >> 1}Crates(weigh${id - 7}Crates());\n`.repeat(10)}}`.padEnd(
      600,
    ),
  );

/** Every hundredth task lists all that the others do. @param {number} id */
const wideTask = (id) =>
  `### Task ${id}: Sort\n\n**Files:**\n${Array.from({ length: 24 }, (_, row) => `- Modify: \`src/${id % 100 ? `row-${row}/tree-${id}/{pick,weigh}.ts` : '**/*.ts'}\`\n`).join('')}\n`;

/** @param {number} id */
const phase = (id) =>
  `## Phase ${id}: Weigh row ${id}\n\n${'1. Put each crate on the scale, and write its weight in the ledger.\n'.repeat(14)}\n### Automated Verification:\n- [ ] Tests pass: \`make test\`\n\n### Manual Verification:\n- [ ] Row ${id} adds up\n\n`;

/** The list is first, and then its milestones. @param {number} index */
const milestones = (index) =>
  index === 1
    ? `## Progress\n${Array.from({ length: 4000 }, (_, row) => `- [x] Milestone ${row}: Weigh\n`).join('')}## Plan of Work\n`
    : `### Milestone ${index}: Weigh row ${index}\n${'Put each crate on the scale, and write its weight in the ledger.\n'.repeat(16)}`;

/** The start of each text, and the piece that fills it. @type {Record<string, [string, (index: number) => string]>} */
export const SHAPES = {
  'tasks with code and steps': ['# Plan\n\n', (id) => task(id, CODE)],
  '5,000 short tasks': ['# Plan\n\n', (id) => task(id, CODE.slice(0, 520))],
  'a checklist': ['# Implementation Plan\n\n', feature],
  '5,000 tasks that build on each other': ['# Plan\n\n', linkedTask],
  '5,000 phases': ['# Plan\n\n', phase],
  'milestones and their progress': ['# Plan\n\n', milestones],
  'sections in no task': [
    TASK,
    (index) => `## Phase ${index}: Row ${index}\n${'Pick the trees of this row.\n'.repeat(4)}`,
  ],
  'numbered lists': [
    '# Plan\n\n',
    (index) => `## Steps ${index}\n${'1. Add a crate to the row, and weigh it there\n'.repeat(9)}`,
  ],
  'folders and globs': ['# Plan\n\n', wideTask],
  definitions: [
    `${TASK}**Files:**\n- Create: \`src/a.ts\`\n\n### Task 2: Use\n\n`,
    (index) => `\`class A${index} a/b.${index}\` `.repeat(9).concat('\n'),
  ],
  'unclosed fences': [TASK, () => '```ts\n'],
  'empty fences': [TASK, () => '```\n'],
  'one line of words': [TASK, () => 'Task 1 depends on `a` **b: '],
  'one line of spaces': [`${TASK}- [ ] a`, () => ' '.repeat(64)],
  'one heading': ['### Task 1: ', () => '(a [b ~~c ✅ '],
  'one command': [
    `${TASK}Run:\n\`\`\`sh\n`,
    (index) => (index * 9 < BYTES - 200 ? 'a "b" && ' : '\n```\n'.padEnd(120)),
  ],
  'blank lines': [TASK, () => '\n'.repeat(64)],
  'short lines': [TASK, () => '- a\n'.repeat(16)],
  headings: [TASK, (index) => `#### Step ${index % 1000}: a\n`],
  'Run lines': [TASK, (index) => `Run: \`make test-${index}\`\n`],
  'boxes in one task': [TASK, (index) => `- [ ] pick ${index}\n`],
  'too many tasks': ['', (index) => `### Task ${index}: a\n`],
  'too many items': ['# Tasks\n', (index) => `- [ ] T${index % 9999} a\n`],
};

/** Each reading is the first of a new process, as it is for `klique plan show`. */
export async function readPlans() {
  const figures = [];
  for (const shape of Object.keys(SHAPES)) {
    /** @param {number} bytes @returns {{ read: number, infer: number }} */
    const measure = (bytes) =>
      JSON.parse(
        String(execFileSync(process.execPath, [fileURLToPath(import.meta.url), shape, String(bytes)], { env: {} })),
      );
    const half = measure(BYTES / 2);
    const runs = Array.from({ length: RUNS }, () => measure(BYTES));
    for (const [part, name] of /** @type {const} */ ([
      ['read', 'read 5 MB'],
      ['infer', 'infer the needs in 5 MB'],
    ])) {
      figures.push({
        name: `${name}: ${shape} (half: ${half[part].toFixed(0)} ms)`,
        value: runs.map((run) => run[part]).sort((a, b) => a - b)[RUNS >> 1] ?? Number.NaN,
        unit: 'ms',
        limit: 1000,
      });
    }
  }
  return figures;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [head, piece] = SHAPES[process.argv[2] ?? ''] ?? ['', () => '\n'];
  /** @type {typeof import('../src/plan/read.ts')} */
  const { readPlan } = await importSource('src/plan/read.ts');
  /** @type {typeof import('../src/plan/graph/needs.ts')} */
  const { needsOf } = await importSource('src/plan/graph/needs.ts');
  /** @type {typeof import('../src/plan/graph/chains.ts')} */
  const { chainsOf } = await importSource('src/plan/graph/chains.ts');
  const text = Buffer.from(filled(head, piece, Number(process.argv[3]))).toString();
  const start = performance.now();
  const plan = readPlan(text);
  const read = performance.now() - start;
  if (plan.excess && process.argv[2]?.startsWith('5,000')) throw new Error(`The plan has ${plan.excess}.`);
  // A plan that is past a limit is refused before anything is inferred.
  if (!plan.excess) chainsOf(needsOf(plan));
  console.log(JSON.stringify({ read, infer: performance.now() - start - read }));
}
