import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The files under KLIQUE_HOME, worktrees included, that hold this text. */
export function filesWith(box, text) {
  return filesUnder(box.home.folder).filter((path) => readIfThere(path).includes(text));
}

/** Each ended attempt's spent.json, oldest first, with the brief or follow-up that it was started on. */
export function attemptsOf(box) {
  return filesUnder(box.home.path('runs'))
    .filter((path) => path.endsWith('/spent.json'))
    .map((path) => {
      const prompt = readIfThere(join(path, '../follow-up.md')) || readIfThere(join(path, '../brief.md'));
      return { ...JSON.parse(box.read(path)), prompt: prompt.trim() };
    })
    .sort((a, b) => a.op - b.op);
}

/** The command lines of this box's agents and of all that they started. */
export function agentProcesses(box) {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && readIfThere(`/proc/${name}/environ`).includes(`KLIQUE_BRIEF=${box.root}/`))
    .map((name) => readIfThere(`/proc/${name}/cmdline`).replaceAll('\0', ' '));
}

export function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
}

function readIfThere(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    // It has gone meanwhile, or is another user's process.
    return '';
  }
}
