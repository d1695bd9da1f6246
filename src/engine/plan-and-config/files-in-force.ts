import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { type LoadedConfig, loadConfig } from '../../project/config/load.ts';
import { loadCopy, loadPlan, type PlanContext, type PlanFile, requireTasks } from '../../project/plans/load.ts';
import { deliveriesOf, readTrackedDeliveries } from '../../project/plans/reading.ts';
import { findMovedPlan } from '../../project/trackers/moved-plan.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json/tasks-json.ts';
import type { Home } from '../../store/home.ts';
import { decodeText } from '../../system/encoding.ts';
import { readIfPresent, writeIfChanged } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import { CheckoutHead } from '../../system/git/refs/checkout-head.ts';
import type { OutlineDelivery } from '../../workflow/events.ts';
import { isPastStart } from '../../workflow/queries.ts';
import { REVIEWERS, type Role, type Run } from '../../workflow/state.ts';

const ROLES = ['implementer', ...REVIEWERS] as const;
export const REPO_CONFIG = join('.klique', 'config.json');
/** The repository's files that say how work is checked and reviewed. */
export const RULE_FILES = [REPO_CONFIG, ...REVIEWERS.map(promptOf)];

/**
 * One reading of the files that a run goes by. A file that has vanished, or that a switch of branch has changed, is
 * read from the run's last copy.
 */
export class FilesInForce {
  /** Says of each copy that stands in for a file why it does. */
  readonly notes: string[] = [];
  readonly head: CheckoutHead;
  /** What was read from the files themselves. Each keeps that in a run's folder. */
  private readonly keepers: ((folder: string) => void)[] = [];
  private readonly folder: string | null;

  /** Until the person has said yes to a run, the files count as they are. */
  constructor(
    private readonly home: Home,
    private readonly repo: string,
    private readonly run: (Pick<Run, 'id' | 'confirmed'> & Partial<Pick<Run, 'errand'>>) | undefined,
  ) {
    this.head = new CheckoutHead(repo);
    this.folder = run && isPastStart(run) ? home.run(run.id, 'in-force') : null;
  }

  config(): LoadedConfig {
    const keepers: typeof this.keepers = [];
    const user = this.rootFor(this.home.folder, 'config.json', keepers);
    const loaded = loadConfig(user, this.rootFor(this.repo, REPO_CONFIG, keepers));
    this.keepers.push(...keepers);
    return loaded;
  }

  /** The repository's own briefs, by role. */
  prompts(): Record<string, string> {
    return Object.fromEntries(
      ROLES.flatMap((role) => {
        const path = join(this.rootFor(this.repo, promptOf(role), this.keepers), promptOf(role));
        return existsSync(path) ? [[role, decodeText(readFileSync(path)).replaceAll('\r\n', '\n')]] : [];
      }),
    );
  }

  /** A run follows its plan into `completed/`. */
  plan(path: string, context: PlanContext): PlanFile {
    const folder = this.run && this.home.run(this.run.id);
    if (folder && existsSync(join(folder, 'plan.md')) && (!existsSync(path) || this.hasSwitched('plan', [path]))) {
      const copy = loadCopy(folder, path, context);
      const moved = findMovedPlan(path);
      const isSwitched = this.hasSwitched('plan', [...copy.watched, ...(moved ? [moved] : [])]);
      if (moved && !isSwitched) {
        const file = requireTasks(loadPlan(moved, context), context.repo);
        return { ...file, path, watched: [path, ...file.watched] };
      }
      if (isSwitched && existsSync(path) && readIfPresent(path) !== copy.text) this.noteCopy(path, true);
      if (isSwitched || !existsSync(path)) return copy;
    }
    const file = requireTasks(loadPlan(path, context), context.repo);
    this.keepers.push((kept) => this.noteHead(kept, 'plan'));
    return file;
  }

  /** The deliveries, with what tasks.json says of them. The run's state is the last copy of that. */
  deliveries(file: PlanFile): OutlineDelivery[] {
    if (this.hasSwitched('tasks', [tasksJsonPath(file.path)])) return deliveriesOf(file);
    this.keepers.push((kept) => this.noteHead(kept, 'tasks'));
    return readTrackedDeliveries(file, this.repo);
  }

  keep(runId: string): void {
    for (const keep of this.keepers) keep(this.home.run(runId, 'in-force'));
  }

  private rootFor(root: string, name: string, keepers: typeof this.keepers): string {
    const path = join(root, name);
    const copy = this.folder && join(this.folder, name);
    const isSwitched = root === this.repo && this.hasSwitched(name, [path]);
    if (this.folder && copy && (isSwitched || (!existsSync(path) && existsSync(copy)))) {
      if (!isSameFile(path, copy)) this.noteCopy(path, isSwitched);
      return this.folder;
    }
    keepers.push((kept) => {
      if (root === this.repo) this.noteHead(kept, name);
      copyIfChanged(path, join(kept, name));
    });
    return root;
  }

  private hasSwitched(name: string, paths: readonly string[]): boolean {
    const earlier = this.folder && readIfPresent(headNoteOf(this.folder, name));
    return Boolean(earlier) && this.head.hasSwitched(earlier ?? '', paths);
  }

  private noteHead(folder: string, name: string): void {
    mkdirSync(dirname(headNoteOf(folder, name)), { recursive: true, mode: 0o700 });
    writeIfChanged(headNoteOf(folder, name), this.head.text);
  }

  private noteCopy(path: string, isSwitched: boolean): void {
    const name = path.startsWith(`${this.repo}/`) ? relative(this.repo, path) : path;
    const why = isSwitched ? `Your checkout has switched branch, which changed ${name}` : `${name} has gone`;
    this.notes.push(`${why}. The run goes by what it last read there, until you save that file.`);
  }
}

export function promptPaths(repo: string): string[] {
  return ROLES.map((role) => join(repo, promptOf(role)));
}

export function promptOf(role: Role): string {
  return join('.klique', 'prompts', `${role}.md`);
}

/** Holds the checkout's HEAD as it was when the file was last read. */
function headNoteOf(folder: string, name: string): string {
  return join(folder, `${name}.head`);
}

function isSameFile(one: string, other: string): boolean {
  const [a, b] = [one, other].map((path) => (statsOf(path)?.isFile() ? readFileSync(path) : null));
  return a && b ? a.equals(b) : a === b;
}

function copyIfChanged(from: string, to: string): void {
  if (isSameFile(from, to)) return;
  if (!statsOf(from)?.isFile()) {
    rmSync(to, { force: true });
    return;
  }
  mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
  copyFileSync(from, `${to}.new`);
  renameSync(`${to}.new`, to);
}
