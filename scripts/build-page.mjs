// Bundles the web client's page into a folder. Every file but index.html has a hash of its content in its name.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { root } from './dependencies.mjs';

/** @param {string} outdir */
export async function buildPage(outdir) {
  const result = await build({
    absWorkingDir: root,
    entryPoints: ['src/web/page/main.tsx', 'src/web/page/icon.svg'],
    outdir,
    entryNames: '[name]-[hash]',
    loader: { '.svg': 'copy' },
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: ['chrome111', 'safari16.4', 'firefox117'],
    logLevel: 'warning',
    metafile: true,
  });
  const files = Object.keys(result.metafile.outputs).map((path) => basename(path));
  const tags = (/** @type {RegExp} */ name, /** @type {(file: string) => string} */ tag) =>
    files.filter((file) => name.test(file)).map(tag);
  const lines = [
    '<!doctype html>',
    '<html lang="en">',
    '<meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover">',
    '<meta name="color-scheme" content="light dark">',
    '<title>klique</title>',
    ...tags(/^icon-/, (file) => `<link rel="icon" href="/${file}">`),
    ...tags(/^main-.*\.css$/, (file) => `<link rel="stylesheet" href="/${file}">`),
    ...tags(/^main-.*\.js$/, (file) => `<script type="module" src="/${file}"></script>`),
    '<body><noscript>klique web needs JavaScript.</noscript></body>',
  ];
  writeFileSync(join(outdir, 'index.html'), `${lines.join('\n')}\n`);
  return result;
}
