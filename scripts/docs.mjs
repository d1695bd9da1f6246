// Writes the parts of the manual that are made from the code.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './dependencies.mjs';
import { importSource } from './source.mjs';

const { generatedPages } = await importSource('scripts/docs/pages.ts');
for (const { path, text } of generatedPages(root)) writeFileSync(join(root, path), text);
