import { fileURLToPath } from 'node:url';
import { shellQuote } from '../text/shell-quote.ts';
import { writeIfChanged } from './files.ts';

/** Writes a script that runs this klique, with `home` as its KLIQUE_HOME if given. An upgrade may remove this Node. */
export function writeKliqueCommand(path: string, home?: string): void {
  const [node, klique] = [process.execPath, fileURLToPath(new URL('klique.js', import.meta.url))].map(shellQuote);
  const exec = `${home ? `KLIQUE_HOME=${shellQuote(home)} ` : ''}exec "$node" ${klique} "$@"`;
  writeIfChanged(path, `#!/bin/sh\nnode=${node}\n[ -x "$node" ] || node=node\n${exec}\n`, 0o700);
}
