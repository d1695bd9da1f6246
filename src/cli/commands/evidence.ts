import { patchOf } from '../../api/changes.ts';
import { historyOf } from '../../api/evidence.ts';
import { findSubject } from '../../api/lookup.ts';
import { Project } from '../../api/project.ts';
import { indent } from '../../text/words.ts';
import { bold, cyan, dim, green, plain, print, printAsIs, printJson, red } from '../output.ts';
import { renderEntry } from '../render.ts';

export async function log(address: string | undefined, options: { json?: boolean; plan?: string }): Promise<void> {
  const project = await Project.open();
  const { entries, folder } = historyOf(project, project.pickRun(options.plan).run, address);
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
  print(
    entries.length > 0 ? dim(`Briefs, reports and output are in ${folder}`) : plain('Nothing has happened to it yet.'),
  );
}

export async function diff(address: string | undefined, options: { stat?: boolean; plan?: string }): Promise<void> {
  const project = await Project.open();
  const patch = await patchOf(findSubject(project, address, options.plan), options.stat ?? false);
  // Piped, it has to stay a patch that git can apply, byte for byte.
  if (!process.stdout.isTTY) process.stdout.write(patch);
  else if (patch.length === 0) print(plain('No file has changed.'));
  else printAsIs(patch.toString().trimEnd().split(/\r?\n/).map(colour).join('\n'));
}

function colour(line: string): string {
  if (/^(diff |index |--- |\+\+\+ )/.test(line)) return bold(line);
  if (line.startsWith('@@')) return cyan(line);
  if (line.startsWith('+')) return green(line);
  return line.startsWith('-') ? red(line) : plain(line);
}
