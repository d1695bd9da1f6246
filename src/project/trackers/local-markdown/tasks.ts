import { posix } from 'node:path';
import { FrontMatter } from '../editing/front-matter.ts';
import { withoutMarkup } from '../editing/markdown-lines.ts';
import type { PlanIndex } from '../indexed/plan-index.ts';
import type { Files } from '../tracker.ts';

type LocalStatus = 'open' | 'completed' | 'dropped' | 'unknown';

export type LocalTask = ReturnType<typeof readLocalTasks>[number];

export function localStatus(written: string | null | undefined): LocalStatus {
  const word = withoutMarkup(written ?? '')
    .toLowerCase()
    .replace(/\P{L}/gu, '');
  if (/^(?:completed?|done)$/.test(word)) return 'completed';
  if (/^(?:cancell?ed|skipped)$/.test(word)) return 'dropped';
  return /^(?:pending|authored|inprogress)$/.test(word) || !written ? 'open' : 'unknown';
}

/** The folders in which task files are looked for, the usual one first. */
export function taskFolders(name: string, topic: string | null): string[] {
  const { dir, name: stem } = posix.parse(name);
  const names = [stem === 'plan' ? 'tasks' : stem, ...(topic && /^[^./][^/]*$/.test(topic) ? [topic] : [])];
  return [...new Set(names)].map((folder) => posix.join(dir, folder));
}

/** Finds a task's file by its id. An id is only ever compared with names, so it cannot lead anywhere else. */
export function taskFileFinder(folders: readonly string[], files: Files): (id: string) => FrontMatter | null {
  const filesOf = (folder: string) =>
    files.list(folder).map((name) => [name.toLowerCase(), `${folder}/${name}`] as const);
  const paths = new Map(folders.toReversed().flatMap(filesOf));
  return (id) => {
    const path = paths.get(`${id.toLowerCase()}.md`);
    const text = path === undefined ? null : files.read(path);
    return path === undefined || text === null ? null : new FrontMatter(path, text);
  };
}

/** Each task's row, and its file if it has one. It is closed if either says that it is completed or dropped. */
export function readLocalTasks(index: PlanIndex, files: Files, rows = index.rows) {
  const fileOf = taskFileFinder(taskFolders(index.name, index.topic), files);
  return rows.map((row) => {
    const file = fileOf(row.id);
    const inTable: LocalStatus = row.isStruck ? 'dropped' : localStatus(row.status?.text);
    const inFile = file && localStatus(file.fields.text('status'));
    const isClosed = [inTable, inFile].some((status) => status === 'completed' || status === 'dropped');
    return { row, file, inTable, inFile, isClosed };
  });
}
