import { expect, it } from 'vitest';
import { writesFiles } from '../../src/plan/task/files.ts';
import { taskWith } from './fixtures.ts';

it.each([
  ['- Modify: `a.go:10-20` (the `Crate` type)', ['modify a.go 10-20']],
  ['- **Create:** `a.go`, `b/*.go` and `Makefile`', ['create a.go', 'create b/*.go', 'create Makefile']],
  ['- Delete: old/a.go — unused', ['delete old/a.go']],
  ['- Move: `a.go` → `b.go`', ['move a.go', 'move b.go']],
  ['- `a.go`', ['unspecified a.go']],
  ['- Modify: none', []],
  ['- Test: `a_test.go`\n\n- [ ] Update `b.go`', ['test a_test.go']],
])('reads the files of %j', (item, files) => {
  const task = taskWith(['**Files:**', item]);
  expect(task.files.map(({ action, path, lines }) => [action, path, lines ?? ''].join(' ').trim())).toEqual(files);
});

it('reads files on the line of the label', () => {
  expect(taskWith(['**Files:** Create `a.go`; Modify `b.go`']).files).toMatchObject([
    { action: 'create', path: 'a.go' },
    { action: 'modify', path: 'b.go' },
  ]);
});

it.each([
  ['- Create: `a.go`', true],
  ['- Delete: `a.go`', true],
  ['- Test: `a_test.go`', false],
  ['- Reference: `a.go`', false],
  ['- Modify: `a.go` (only if a test breaks)', false],
])('knows whether %j must be written', (item, writes) => {
  expect(writesFiles(taskWith(['**Files:**', item]))).toBe(writes);
});
