import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from '../../src/cli/program.ts';
import { jsonSchema } from '../../src/project/config/schema.ts';
import { commandReference } from './commands.ts';
import { keyReference } from './keys.ts';
import { settingReference } from './settings.ts';

const PAGES = [
  { path: 'docs/commands.md', reference: () => commandReference(program) },
  { path: 'docs/settings.md', reference: () => settingReference(jsonSchema()) },
  { path: 'docs/tui.md', reference: keyReference },
];

const MARKER = /^<!-- `npm run docs` writes the rest of this page.*-->$/m;

/** Each page as it should be: what a person wrote above its marker, and the reference below. */
export function generatedPages(root: string): { path: string; text: string }[] {
  return PAGES.map(({ path, reference }) => {
    const page = readFileSync(join(root, path), 'utf8');
    const marker = MARKER.exec(page);
    if (!marker) throw new Error(`${path} has no line that matches ${MARKER}.`);
    return { path, text: `${page.slice(0, marker.index)}${marker[0]}\n\n${reference().join('\n\n')}\n` };
  });
}
