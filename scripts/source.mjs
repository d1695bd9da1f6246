import { build } from 'esbuild';
import { root } from './dependencies.mjs';

/**
 * Imports one of the project's TypeScript files, which Node 20 cannot do by itself.
 * @param {string} path From the project's root.
 */
export async function importSource(path) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [path],
    bundle: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    write: false,
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0]?.contents ?? []).toString('base64')}`);
}
