import { deepStrictEqual, ok } from 'node:assert';
import type { Action } from '../../../src/workflow/events.ts';
import { type OpenQuestion, openQuestions } from '../../../src/workflow/queries.ts';
import type { Entry, Run, Settings, Sign } from '../../../src/workflow/state.ts';
import { soulOf } from './checkout.ts';
import type { Ledger } from './ledger.ts';
import { idOf, type Tree } from './repository.ts';

const DEFAULTS = { secret: 'stop', artefact: 'stop', protected: 'stop', tests_weakened: 'back', no_tests: 'back' };

export function levelIn(levels: Settings['alerts'], kind: string): string {
  return levels[kind] ?? DEFAULTS[kind] ?? 'show';
}

interface Try {
  /** As `kind path id`. */
  sentBack: Set<string>;
  accepted: Set<string>;
  /** The last inspection that the workflow heard of, with each sign's level by the config of that time. */
  seen: { change: string; levels: Map<string, string> } | null;
}

/** What inspections found, and what the person accepted. A config counts from the next inspection on. */
export class AlertLedger {
  private readonly tries = new Map<string, Try>();
  /** By list of signs: the change that it was found in. */
  private readonly changes = new WeakMap<Sign[], string>();
  /** By task: the alerts of the tree that has just been committed. */
  private readonly committed = new Map<string, string[]>();

  constructor(private readonly ledger: Ledger) {}

  found(signs: Sign[], change: Tree): Sign[] {
    this.changes.set(signs, idOf(change));
    return signs;
  }

  /** `signs` are those of the change now, which count if the workflow has not heard of it. */
  judgeCommit(soul: string, change: Tree, signs: Sign[]): void {
    const { seen, accepted } = this.of(soul);
    const levels = seen?.change === idOf(change) ? seen.levels : this.levelsOf(signs);
    for (const [id, level] of levels) {
      // The person may have lowered its kind since. An id begins with its kind.
      const stops = level === 'stop' && levelIn(this.ledger.reading.settings.alerts, id.split(' ')[0]) === 'stop';
      ok(!stops || accepted.has(id), `${soul} is committed, and nobody accepted its alert ${id}`);
    }
    this.committed.set(soul, lasting([...levels.keys()]));
  }

  took(action: Action, answered: OpenQuestion | undefined, before: Run, after: Run, entries: readonly Entry[]): void {
    if (action.type === 'run_requested' && action.seed) this.tries.clear();
    if (answered?.kind === 'alert' && action.type === 'answered' && action.choice === 'accept')
      for (const { id } of answered.alerts) this.of(soulOf(answered.task)).accepted.add(id);
    if (action.type === 'result') this.told(action, before, after);
    for (const entry of entries) if (entry.kind === 'alerted' && entry.goes_back) this.sent(entry, before, after);
    for (const task of after.tasks) {
      const soul = soulOf(task);
      if (!task.work && !task.commit && !task.carried) this.tries.delete(soul);
      for (const { id } of task.alerts.filter((alert) => alert.is_accepted))
        ok(this.of(soul).accepted.has(id), `the alert ${id} of ${soul} is accepted, and the person never said so`);
    }
    for (const question of openQuestions(after).filter(({ kind }) => kind === 'alert')) {
      const { seen } = this.of(soulOf(question.task));
      ok(question.alerts.length > 0, 'a question is about no alert');
      for (const { id } of question.alerts)
        ok(seen?.levels.get(id) === 'stop', `the alert ${id} is a question, and its level is ${seen?.levels.get(id)}`);
    }
  }

  private told({ op, result }: Action & { type: 'result' }, before: Run, after: Run): void {
    const task = before.tasks.find(({ work }) => work?.step.op === op);
    if (!task) return;
    const soul = soulOf(task);
    if (result.kind === 'checked' || result.kind === 'alerted') {
      const [earlier, levels] = [this.of(soul).seen, this.levelsOf(result.signs)];
      // Whether a flake outlasts a second look is the workflow's to say, but it has a level like any other.
      const flake = after.tasks.find(({ key }) => key === task.key).alerts.find(({ id }) => id === 'flaky');
      if (flake && earlier?.levels.has('flaky') && !levels.has('flaky'))
        levels.set('flaky', levelIn(this.ledger.reading.settings.alerts, 'flaky'));
      this.of(soul).seen = { change: this.changes.get(result.signs), levels };
    } else if (result.kind === 'discarded') {
      this.tries.delete(soul);
    } else if (result.kind === 'committed') {
      const { alerts } = after.tasks.find(({ key }) => key === task.key);
      const ids = lasting(alerts.map(({ id }) => id));
      deepStrictEqual(ids, this.committed.get(soul), `the alerts of ${soul} are not those of its commit`);
    }
  }

  private sent({ key, alerts }: Entry & { kind: 'alerted' }, before: Run, after: Run): void {
    const [old, task] = [before, after].map(({ tasks }) => tasks.find((one) => one.key === key));
    const soul = soulOf(task);
    const { sentBack } = this.of(soul);
    for (const subject of new Set(alerts.map(({ kind, path, id }) => `${kind} ${path} ${id}`))) {
      ok(!sentBack.has(subject), `the alert ${subject} goes back to ${soul} twice`);
      sentBack.add(subject);
    }
    for (const { id, reason } of alerts) ok(reason === null, `the alert ${id} goes back with the reason for another`);
    ok(task.work.fix_rounds <= old.work.fix_rounds, `an alert brings ${soul} nearer to the question at its fix limit`);
    const account = this.ledger.of(soul);
    account.finished.clear();
    account.streak.fixes--;
  }

  private levelsOf(signs: readonly Sign[]): Map<string, string> {
    const { alerts } = this.ledger.reading.settings;
    const on = signs.filter(({ kind }) => levelIn(alerts, kind) !== 'off');
    return new Map(on.map(({ id, kind, is_minor: isMinor }) => [id, isMinor ? 'show' : levelIn(alerts, kind)]));
  }

  private of(soul: string): Try {
    const found = this.tries.get(soul) ?? { sentBack: new Set(), accepted: new Set(), seen: null };
    this.tries.set(soul, found);
    return found;
  }
}

/** A flake is a fact of one run, and not of a tree. */
function lasting(ids: readonly string[]): string[] {
  return ids.filter((id) => id !== 'flaky').sort();
}
