import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { root } from './dependencies.mjs';

/**
 * Imports one of the project's TypeScript files, which Node 20 cannot do by itself.
 * @param {string} path From the project's root.
 */
export async function importSource(path) {
  const url = JSON.stringify(pathToFileURL(join(root, path)));
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [path],
    bundle: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    define: { KLIQUE_VERSION: '""', 'import.meta.url': url },
    // A CommonJS package, such as commander, needs `require` for Node's own modules.
    banner: { js: `const require = (await import('node:module')).createRequire(${url});` },
    // Otherwise each line of a stack trace holds the whole bundle.
    footer: { js: `//# sourceURL=${path}` },
    write: false,
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0]?.contents ?? []).toString('base64')}`);
}
