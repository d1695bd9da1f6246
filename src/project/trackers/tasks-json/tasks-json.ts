import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, normalize, relative, resolve } from 'node:path';
import { KliqueError } from '../../../errors.ts';
import { findCycle } from '../../../plan/graph/cycles.ts';
import type { Group } from '../../../plan/model.ts';
import { lineAt } from '../../../text/offsets.ts';
import { shellQuote } from '../../../text/shell-quote.ts';
import { appendObject, appendProperty, replaceValue } from '../editing/json-edits.ts';
import { editTextFile, readTextFile } from '../editing/text-file.ts';
import { CORRECT_IT, idKey, type PrStatus, parseTasksJson } from './syntax.ts';

/** One of the plan's `## PR N:` sections. */
type Section = Pick<Group, 'id' | 'title'>;

export function tasksJsonPath(planPath: string): string {
  const name = basename(planPath);
  const generic = /^plan(\.local)?\.md$/i.exec(name);
  const own = `${name.replace(/\.(?:md|markdown)$/i, '')}.tasks.json`;
  return join(dirname(planPath), generic ? `tasks${generic[1] ? '.local' : ''}.json` : own);
}

/** One entry for each section, in order. A section that the file lacks is pending, and blocked by the one before. */
export function readTasksJson(planPath: string, repo: string, sections: readonly Section[]) {
  const file = new TasksFile(resolve(repo, planPath), repo, sections);
  return file.entries(readTextFile(file.path, file.name)?.text ?? file.blank());
}

/** Adds the sections that the file lacks, and sets one status. Everything else in it stays as it is. */
export function writeTasksJson(
  planPath: string,
  repo: string,
  sections: readonly Section[],
  change: { id: string; status: PrStatus } | null,
  now: Date,
): void {
  const file = new TasksFile(resolve(repo, planPath), repo, sections);
  editTextFile(file.path, file.name, (before) => {
    let text = file.withAllSections(before ?? file.blank());
    if (change) text = file.withStatus(text, change.id, change.status);
    return text === before ? null : file.withTime(text, now.toISOString());
  });
}

class TasksFile {
  readonly path: string;
  readonly name: string;
  private readonly planName: string;

  constructor(
    private readonly planPath: string,
    private readonly repo: string,
    private readonly sections: readonly Section[],
  ) {
    const inside = relative(repo, planPath);
    this.planName = inside.startsWith('../') ? planPath : inside;
    this.path = tasksJsonPath(planPath);
    this.name = tasksJsonPath(this.planName);
  }

  blank(): string {
    return `${JSON.stringify({ planPath: this.planName, prs: [] }, null, 2)}\n`;
  }

  /** Ids are spelt as the plan spells them. */
  entries(text: string): { id: string; status: PrStatus; blockedBy: string[] }[] {
    const { planPath, entries } = this.parse(text);
    if (planPath !== null && !this.isThisPlan(planPath)) {
      throw new KliqueError(
        `${this.name} belongs to another plan: its "planPath" is ${planPath}, not ${this.planName}.`,
        'If the plan was moved, correct "planPath". If not, move the file away. klique has not changed it.',
      );
    }
    const spellings = this.sectionIds();
    const written = new Map(entries.toReversed().map((entry) => [entry.id, entry]));
    for (const entry of entries) {
      const problem = (cause: string) =>
        new KliqueError(`${this.name}:${lineAt(text, entry.node.offset)}: ${cause}`, CORRECT_IT);
      if (written.get(entry.id) !== entry) throw problem(`the id ${entry.id} is used twice.`);
      const lost = spellings.has(entry.id) ? entry.blockedBy.find((id) => !spellings.has(id)) : undefined;
      if (lost === undefined) continue;
      const why = written.has(lost) ? `has an entry but no section in ${this.planName}` : 'is an unknown id';
      throw problem(`PR ${entry.id} is blocked by ${lost}, which ${why}.`);
    }
    const result = this.sections.map(({ id }, index) => {
      const entry = written.get(idKey(id));
      const before = this.sections[index - 1];
      if (!entry) return { id, status: 'pending' as const, blockedBy: before ? [before.id] : [] };
      const blockedBy = [...new Set(entry.blockedBy)].map((key) => spellings.get(key) ?? key);
      return { id, status: entry.status, blockedBy };
    });
    const cycle = findCycle(new Map(result.map(({ id, blockedBy }) => [id, blockedBy])));
    if (!cycle) return result;
    const implied = cycle.find((id) => !written.has(idKey(id)));
    const note = implied ? ` PR ${implied} has no entry, so it is blocked by the section before it.` : '';
    throw new KliqueError(`${this.name}: "blockedBy" makes a cycle: ${cycle.join(' → ')}.${note}`, CORRECT_IT);
  }

  withAllSections(original: string): string {
    const { entries } = this.parse(original);
    const hasTextIds = entries[0]?.idNode.type === 'string';
    const asWritten = (id: string) => (!hasTextIds && String(Number(id)) === id ? Number(id) : id);
    let text = original;
    for (const [index, { id, status, blockedBy }] of this.entries(original).entries()) {
      if (entries.some((entry) => entry.id === idKey(id))) continue;
      const subject = [`PR ${id}`, this.sections[index]?.title].filter(Boolean).join(': ');
      const blockers = blockedBy.length > 0 && { blockedBy: blockedBy.map(asWritten) };
      text = appendObject(text, this.parse(text).prs, { id: asWritten(id), subject, status, ...blockers });
    }
    return text;
  }

  withStatus(text: string, id: string, status: PrStatus): string {
    const entry = this.parse(text).entries.find((other) => other.id === idKey(id));
    if (!entry) throw new KliqueError(`${this.planName} has no section "PR ${id}".`, 'Put the section back.');
    return entry.status === status ? text : replaceValue(text, entry.statusNode, status);
  }

  withTime(text: string, time: string): string {
    const { root, lastUpdated } = this.parse(text);
    return lastUpdated ? replaceValue(text, lastUpdated, time) : appendProperty(text, root, 'lastUpdated', time);
  }

  private parse(text: string) {
    return parseTasksJson(text, this.name, shellQuote(this.planName));
  }

  /** The plan's spelling of each id, by its key. */
  private sectionIds(): Map<string, string> {
    const spellings = new Map<string, string>();
    for (const { id } of this.sections) {
      if (spellings.has(idKey(id))) {
        const cause = `${this.planName} has two sections "PR ${id}", which ${this.name} cannot tell apart.`;
        throw new KliqueError(cause, 'Give each section its own number.');
      }
      spellings.set(idKey(id), id);
    }
    return spellings;
  }

  private isThisPlan(written: string): boolean {
    const path = normalize(written.replaceAll('\\', '/'));
    const real = (place: string) => (existsSync(place) ? realpathSync(place) : place);
    const places = [this.repo, dirname(this.planPath)].map((folder) => real(resolve(folder, path)));
    if (places.includes(real(this.planPath))) return true;
    // The path may have been written in another clone, or from a folder between the repository's root and the plan.
    if (!isAbsolute(path) && !/^(?:~|[a-z]:)\//i.test(path)) return this.planPath.endsWith(`/${path}`);
    return !path.startsWith(`${this.repo}/`) && path.endsWith(`/${this.planName}`);
  }
}
