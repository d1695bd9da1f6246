import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from './support/folder-with.ts';

function faultsIn(files) {
  const { status, stderr } = spawnSync(process.execPath, ['scripts/layers.mjs', folderWith(files)], {
    encoding: 'utf8',
  });
  return { status, faults: stderr.split('\n').filter(Boolean) };
}

test('imports that run down the layers pass', () => {
  const files = {
    'cli/a.ts': "import '../client/client.ts';",
    'client/client.ts': "import { c } from '../text/c.ts';",
  };
  expect(faultsIn(files)).toEqual({ status: 0, faults: [] });
});

test.each([
  ['a value', "import { x } from '../engine/x.ts';"],
  ['a type', "import type {\n  X,\n} from '../engine/x.ts';"],
  ['a re-export', "export * from '../engine/x.ts';"],
  ['a late import', "const x = await import('../engine/x.ts');"],
  ['an import for its effect', "import '../engine/x.ts';"],
])('%s from a layer that is not allowed is refused', (_, text) => {
  expect(faultsIn({ 'tui/a.ts': text })).toEqual({
    status: 1,
    faults: ['tui/a.ts imports engine/x.ts, which tui may not. See scripts/layers.mjs.'],
  });
});

test('a folder that is not listed is refused, also inside project', () => {
  expect(faultsIn({ 'project/new/a.ts': '', 'other/b.ts': '' }).faults).toEqual([
    'other/b.ts is in no layer. Add its folder to scripts/layers.mjs.',
    'project/new/a.ts is in no layer. Add its folder to scripts/layers.mjs.',
  ]);
});

test('a circle is refused, also one that a type closes', () => {
  const files = { 'plan/a.ts': "import './b/b.ts';", 'plan/b/b.ts': "import type { A } from '../a.ts';" };
  expect(faultsIn(files).faults).toEqual(['An import circle: plan/a.ts -> plan/b/b.ts -> plan/a.ts']);
});

test('only the system layer gives git its arguments', () => {
  const files = { 'engine/a.ts': "git.at(path).run(\n['status']);", 'system/git/b.ts': "git.run(['status']);" };
  expect(faultsIn(files).faults).toEqual(['engine/a.ts spells a git command. Add a function for it under system/git.']);
});

test('the linter refuses I/O and a clock in the pure folders', () => {
  const forbidden = { 'src/plan/a.ts': "import 'node:fs';", 'src/workflow/b.ts': 'export const now = Date.now();' };
  const config = JSON.stringify({ ...JSON.parse(readFileSync('biome.json', 'utf8')), vcs: undefined });
  const cwd = folderWith({ ...forbidden, 'src/engine/c.ts': "import 'node:fs';", 'biome.json': config });
  const biome = resolve('node_modules/.bin/biome');
  const { stdout } = spawnSync(biome, ['lint', '--reporter=github', 'src'], { cwd, encoding: 'utf8' });
  const refused = [...stdout.matchAll(/^::error title=lint\/.*?file=(?:[^,]*\/)?(src\/[^,]+)/gm)];
  expect(refused.map(([, path]) => path).sort()).toEqual(Object.keys(forbidden));
});
