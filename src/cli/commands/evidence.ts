import { once } from 'node:events';
import { KliqueError } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { indent } from '../../text/words.ts';
import { bold, cyan, dim, green, plain, print, printJson, red } from '../output.ts';
import { renderEntry } from '../render.ts';

export async function log(address: string | undefined, options: { json?: boolean; plan?: string }): Promise<void> {
  const { entries, folder } = await client.history(options.plan, address);
  if (options.json) {
    for (const entry of entries) printJson(entry);
    return;
  }
  for (const entry of entries) {
    print(renderEntry(entry));
    // A question's first line is in its entry already.
    const detail = entry.event === 'question' ? entry.detail?.replace(/^.*\n*/, '') : entry.detail;
    if (detail && !entry.text.endsWith(detail)) print(dim(indent(detail, ' '.repeat(12))));
  }
  print(entries.length > 0 ? dim(`Briefs, reports and output are in ${folder}`) : 'Nothing has happened to it yet.');
}

export async function diff(address: string | undefined, options: { stat?: boolean; pr?: string; plan?: string }) {
  const { pr, plan, stat = false } = options;
  if (address !== undefined && pr !== undefined)
    throw new KliqueError(`${address} and --pr ${pr} are two changes.`, 'Give one of them.');
  const ref = await (pr === undefined ? client.findRef(address, plan) : client.findDelivery(pr, plan));
  const { stdout } = process;
  let isEmpty = true;
  for await (const chunk of await client.patch(ref, stat)) {
    isEmpty = false;
    // Piped, it has to stay a patch that git can apply, byte for byte.
    const output = stdout.isTTY ? chunk.toString().split(/\r?\n/).map(colourDiffLine).join('\n') : chunk;
    if (!stdout.write(output)) await once(stdout, 'drain');
  }
  if (isEmpty && stdout.isTTY) print(plain('No file has changed.'));
}

export function colourDiffLine(line: string): string {
  if (/^(diff |index |--- |\+\+\+ )/.test(line)) return bold(line);
  if (line.startsWith('@@')) return cyan(line);
  if (line.startsWith('+')) return green(line);
  return line.startsWith('-') ? red(line) : plain(line);
}
