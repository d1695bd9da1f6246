import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { loadPlan } from '../../../src/project/plans/load.ts';
import { trackerFor } from '../../../src/project/trackers/trackers.ts';
import { Runner } from '../../../src/system/runner/runner.ts';

/** A folder that holds these files, and goes with the test. */
export function folder(files = {}) {
  const parent = realpathSync(mkdtempSync(join(tmpdir(), 'klique-trackers-')));
  onTestFinished(() => rmSync(parent, { recursive: true, force: true }));
  const root = join(parent, 'repo');
  mkdirSync(root);
  const box = {
    root,
    path: (name) => join(root, name),
    read: (name) => readFileSync(box.path(name), 'utf8'),
    bytes: (name) => readFileSync(box.path(name)),
    write(name, content) {
      mkdirSync(dirname(box.path(name)), { recursive: true });
      writeFileSync(box.path(name), content);
    },
    replace: (name, from, to) => box.write(name, box.read(name).replace(from, to)),
    load: (name) => loadPlan(box.path(name), { repo: root, allowChecks: [] }),
    /** Marks a task here, as klique does in a worktree. */
    mark(method, name, id, { plan = box.load(name).plan, isLast = false, env = {}, timeoutMs = 60_000 } = {}) {
      const task = plan.tasks.find((other) => other.id === id);
      const abort = new AbortController().signal;
      const runner = new Runner({ repo: root, path: root, env, folder: parent, timeoutMs, abort });
      return trackerFor(plan.format)[method]({ worktree: root, name, plan, task, isLast, runner });
    },
  };
  for (const [name, content] of Object.entries(files)) box.write(name, content);
  return box;
}

/** Ways in which editors save a text. */
export const SAVED_AS = {
  'UTF-8': (text) => Buffer.from(text),
  'a byte-order mark and CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'Latin-1': (text) => Buffer.from(text, 'latin1'),
};
