import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const config = JSON.parse(readFileSync('biome.json', 'utf8'));

test('every folder of the source has an import rule', () => {
  const folders = readdirSync('src', { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const ruled = config.overrides.flatMap(({ includes }) => includes);
  expect(folders.map(({ name }) => `src/${name}/**`).filter((pattern) => !ruled.includes(pattern))).toEqual([]);
});

test('the linter refuses imports that run the wrong way, and I/O or a clock in the pure folders', () => {
  const forbidden = {
    'src/cli/commands/a.ts': "import '../../engine/engine.ts';",
    'src/cli/b.ts': "import '../git/git.ts';",
    'src/api/c.ts': "import '../engine/engine.ts';",
    'src/git/d.ts': "import '../workflow/state.ts';",
    'src/plan/e.ts': "import '../workflow/state.ts';",
    'src/workflow/f.ts': "import 'node:fs';",
    'src/workflow/g.ts': 'export const now = Date.now();',
    'src/engine/h.ts': "export const loaded = import('../cli/output.ts');",
  };
  const allowed = { 'src/cli/x.ts': "import '../api/views.ts';", 'src/workflow/y.ts': "import '../plan/model.ts';" };
  const folder = mkdtempSync(join(tmpdir(), 'klique-lint-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = { ...forbidden, ...allowed, 'biome.json': JSON.stringify({ ...config, vcs: undefined }) };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }

  const { stdout } = spawnSync(resolve('node_modules/.bin/biome'), ['lint', '--reporter=github', 'src'], {
    cwd: folder,
    encoding: 'utf8',
  });
  const refused = [...stdout.matchAll(/^::error title=lint\/.*?file=(?:[^,]*\/)?(src\/[^,]+)/gm)].map(
    (match) => match[1],
  );
  expect(refused.sort()).toEqual(Object.keys(forbidden).sort());
});
