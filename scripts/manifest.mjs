// `node scripts/manifest.mjs strip` comes just before the project is packed, and `restore` just after. npm warns of a
// package that has a `prepare` script, though a tarball is built already.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './dependencies.mjs';

const manifest = join(root, 'package.json');
const aside = join(root, 'package.json.whole');

if (process.argv[2] === 'restore') {
  if (existsSync(aside)) renameSync(aside, manifest);
} else if (['pack', 'publish'].includes(process.env.npm_command ?? '')) {
  const text = readFileSync(manifest, 'utf8');
  const packed = JSON.parse(text);
  delete packed.scripts.prepare;
  writeFileSync(aside, text);
  writeFileSync(manifest, `${JSON.stringify(packed, null, 2)}\n`);
}
