import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { root } from './dependencies.mjs';

/** Loading is most of a command's time, and few commands call these. */
const BUILT_IN = {
  'node:child_process': ['spawn', 'spawnSync', 'execSync'],
  'node:crypto': ['createHash', 'randomBytes', 'randomUUID'],
  'node:fs/promises': ['cp', 'mkdir', 'readdir', 'rm', 'symlink', 'writeFile'],
};
const OWN = [
  'src/project/config/load.ts',
  'src/project/plans/lookup.ts',
  'src/project/plans/package-folder.ts',
  'src/store/far-runs-schema.ts',
  'src/store/format-1/questions.ts',
  'src/store/format-1/run.ts',
].map((path) => join(root, path));

/**
 * Loads each of these modules at the first call of one of its functions. Importing anything else of it fails the build.
 * @type {import('esbuild').Plugin}
 */
export const lateModules = {
  name: 'late-modules',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(node:)?(child_process|crypto|fs\/promises)$/ }, ({ namespace, path }) =>
      namespace === 'late' ? null : { path: path.replace(/^(node:)?/, 'node:'), namespace: 'late' },
    );
    onResolve({ filter: /\.ts$/ }, ({ namespace, path, resolveDir }) => {
      const file = resolve(resolveDir, path);
      return namespace !== 'late' && OWN.includes(file) ? { path: file, namespace: 'late' } : null;
    });
    onLoad({ filter: /./, namespace: 'late' }, ({ path }) => {
      const late = (/** @type {string} */ name) =>
        `export const ${name} = (...args) => (real ??= require(${JSON.stringify(path)})).${name}(...args);`;
      return { contents: ['let real;', ...functionsOf(path).map(late)].join('\n'), resolveDir: root };
    });
  },
};

/** @param {string} path */
function functionsOf(path) {
  const [, names] = Object.entries(BUILT_IN).find(([name]) => name === path) ?? [];
  return names ?? readFileSync(path, 'utf8').match(/(?<=^export (?:async )?function )\w+/gm) ?? [];
}
