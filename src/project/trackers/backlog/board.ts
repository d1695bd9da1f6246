import { posix } from 'node:path';
import { KliqueError } from '../../../errors.ts';
import { Fields } from '../editing/fields.ts';
import { FrontMatter } from '../editing/front-matter.ts';
import type { Files } from '../tracker.ts';

const ROOT_CONFIG = 'backlog.config.yml';
const FOLDERS = ['backlog', '.backlog'];
const STATUSES = ['To Do', 'In Progress', 'Done'];
const PRIORITIES = ['high', 'medium', 'low'];
const FILE_NAME = /^([a-z]+-\d+(?:\.\d+)*).*\.md$/i;

/** Where task files are, in the order of looking: an archived id can be used again. Planners also use the top folder. */
const LOCATIONS = [
  ['tasks', 'active'],
  ['', 'active'],
  ['completed', 'completed'],
  ['archive/tasks', 'archived'],
] as const;

export interface Card {
  /** The id as the file's name spells it. */
  id: string;
  file: FrontMatter;
  location: (typeof LOCATIONS)[number][1];
  status: string | null;
  isDone: boolean;
}

/** A Backlog.md project, as its files show it. Only the tasks that are asked for are read. */
export class Board {
  readonly folder: string;
  readonly statuses: string[];
  readonly doneStatus: string;
  /** The status for work under way. Null when the project has none. */
  readonly activeStatus: string | null;
  private readonly priorities: string[];
  private readonly prefix: string;
  private readonly taskFiles = new Map<string, { id: string; location: Card['location']; paths: string[] }>();
  private readonly cards = new Map<string, Card | null>();

  constructor(private readonly files: Files) {
    const { folder, config } = locate(files);
    const listed = (key: string, usual: string[]) => (config?.list(key).length ? config.list(key) : usual);
    this.folder = folder;
    this.statuses = listed('statuses', STATUSES);
    // backlog takes the last column for done. But "Won't do" or "Blocked" may come after a column called Done.
    this.doneStatus =
      this.statuses.find((status) => /^(?:done|completed?)$/i.test(status)) ?? this.statuses.at(-1) ?? 'Done';
    this.activeStatus = this.statuses.find((status) => /progress|^(?:doing|wip|active|started)$/i.test(status)) ?? null;
    this.priorities = listed('priorities', PRIORITIES).map(normalise);
    this.prefix = config?.text('task_prefix') ?? 'task';
    for (const [name, location] of LOCATIONS) this.listFolder(posix.join(folder, name), location);
  }

  /** `TASK-007`, `task-7` and `7` are one id. */
  keyOf(id: string): string {
    return (/^\d/.test(id) ? `${this.prefix}-${id}` : id).toLowerCase().replace(/(?<=[-.])0+(?=\d)/g, '');
  }

  card(id: string): Card | null {
    const key = this.keyOf(id);
    if (!this.cards.has(key)) this.cards.set(key, this.readCard(key));
    return this.cards.get(key) ?? null;
  }

  /** The ids of the tasks that are not archived, by the key of their parent. */
  subtasks(): Map<string, string[]> {
    const byParent = new Map<string, string[]>();
    for (const [key, { id, location }] of this.taskFiles) {
      const parent = /^(.*)\.\d+$/.exec(key)?.[1];
      if (parent && location !== 'archived') byParent.set(parent, [...(byParent.get(parent) ?? []), id]);
    }
    return byParent;
  }

  /** The rank of a task's priority: 0 is the highest, and a task with no priority comes last. */
  rankOf(card: Card | null): number {
    const rank = this.priorities.indexOf(normalise(card?.file.fields.text('priority') ?? ''));
    return rank < 0 ? this.priorities.length : rank;
  }

  /** The project's own spelling of a status, or null if it has no such status. */
  column(status: string | null): string | null {
    return this.statuses.find((known) => normalise(known) === normalise(status ?? '')) ?? null;
  }

  private listFolder(folder: string, location: Card['location']): void {
    for (const name of this.files.list(folder)) {
      const id = FILE_NAME.exec(name)?.[1];
      if (!id) continue;
      const place = this.taskFiles.get(this.keyOf(id)) ?? { id, location, paths: [] };
      if (place.location === location) place.paths.push(`${folder}/${name}`);
      this.taskFiles.set(this.keyOf(id), place);
    }
  }

  private readCard(key: string): Card | null {
    const place = this.taskFiles.get(key);
    const [path, other] = place?.paths ?? [];
    if (!place || !path) return null;
    if (other && place.location === 'active') {
      throw new KliqueError(`${path} and ${other} have the same id.`, 'Remove one, or run: backlog doctor');
    }
    const text = this.files.read(path);
    if (text === null) return null;
    const file = new FrontMatter(path, text);
    const status = file.fields.text('status');
    const column = this.column(status) ?? '';
    const isPastDone = this.statuses.indexOf(column) >= this.statuses.indexOf(this.doneStatus);
    const isClosed = column === this.doneStatus || (isPastDone && !/block|hold|wait|pause|later/i.test(column));
    return { id: place.id, file, location: place.location, status, isDone: isClosed || place.location === 'completed' };
  }
}

function locate(files: Files): { folder: string; config: Fields | null } {
  const configAt = (path: string) => {
    const text = files.read(path);
    return text === null ? null : new Fields(path, text);
  };
  const root = configAt(ROOT_CONFIG);
  const named = root?.text('backlog_directory') ?? root?.text('backlogDirectory');
  if (named) return { folder: posix.join(named.replaceAll('\\', '/'), '.'), config: root };
  const folder = FOLDERS.find((name) => files.list(name).length + files.list(`${name}/tasks`).length > 0) ?? 'backlog';
  return { folder, config: root ?? configAt(`${folder}/config.yml`) ?? configAt(`${folder}/config.yaml`) };
}

function normalise(word: string): string {
  return word.toLowerCase().replace(/\s/g, '');
}
