import { deepStrictEqual, ok } from 'node:assert';
import { describeQuestion } from '../../../src/wording/questions.ts';
import type { Action, Reading } from '../../../src/workflow/events.ts';
import type { OpenQuestion } from '../../../src/workflow/queries.ts';
import { alertKind } from '../../../src/workflow/state/alerts.ts';
import type { Run, Settings } from '../../../src/workflow/state.ts';
import { levelIn } from './alert-ledger.ts';
import { soulOf } from './checkout.ts';

const GATES = ['auto', 'deferred', 'gated'];
const LEVELS = ['off', 'show', 'back', 'stop'];

/** Whose word counts: what agents have put in the checkout and the repository, and what the person has said yes to. */
export class AgreementLedger {
  /** The tasks and sections that an agent has marked as done. */
  readonly marks = new Set<string>();
  /** The commands that an agent has put in the config of a run with --yes. */
  readonly commands = new Set<string>();
  /** By setting. */
  readonly git = new Map<string, { agreed: string | null; now: string | null }>();
  private offered: Reading;
  private wasToBuild = new Set<string>();

  /** Returns the reading that is in force, once it is sure that the workflow has let through only what it may. */
  took(action: Action, answered: OpenQuestion | undefined, before: Run | undefined, after: Run): Reading | null {
    const isYes = answered?.kind === 'changed' && action.type === 'answered' && action.choice === 'yes';
    if (action.type === 'run_requested' && action.seed) for (const list of [this.marks, this.commands]) list.clear();
    if ('reading' in action) this.offered = action.reading;
    // Only the person adds a check to a task, and may copy it from the config.
    if ('reading' in action && this.commands.size > 0)
      for (const command of this.offered.tasks.flatMap(({ checks }) => checks)) this.commands.delete(command);
    const shown = isYes ? describeQuestion(answered).text : '';
    if (isYes) this.allow(shown, before);
    this.judgeMarks(after);
    if (!('reading' in action) && !isYes) return null;

    const isAfresh = action.type === 'run_requested' && (action.seed || !after.confirmed || isOver(before));
    if (!isAfresh && before.confirmed) this.judgeSafeguards(before, after, shown);
    const inForce = this.inForce(after);
    if (after.withheld.length === 0)
      deepStrictEqual(inForce, this.offered, 'an edit is not in force, and nothing says why');
    return inForce;
  }

  /** Something is about to be checked, committed, merged or pushed. */
  usesGit(what: string): void {
    for (const [place, { agreed, now }] of this.git)
      ok(agreed === now, `${what} under ${place}, which an agent changed`);
  }

  private allow(text: string, run: Run): void {
    for (const command of text.match(/cmd-\d+/g) ?? []) this.commands.delete(command);
    for (const task of run.tasks)
      if (text.includes(`: ${task.title} is marked as done`)) this.marks.delete(soulOf(task));
    for (const [, section] of text.matchAll(/(PR \w+) is marked completed/g)) this.marks.delete(section);
    for (const [place, setting] of this.git)
      if (text.includes(`${place} is ${setting.now}.`)) setting.agreed = setting.now;
  }

  private judgeMarks(run: Run): void {
    for (const mark of this.marks) {
      const task = run.tasks.find((one) => soulOf(one) === mark);
      const delivery = run.deliveries.find(({ id }) => `PR ${id}` === mark);
      const isStillThere = task
        ? this.offered.tasks.some((one) => soulOf(one) === mark && one.marked_done)
        : this.offered.deliveries.some(({ id, tracked }) => id === delivery?.id && tracked?.marked === 'completed');
      const hasWork = run.tasks.some(
        (one) => one.delivery === delivery?.id && !one.stale && !one.skipped && !one.marked_done,
      );
      // It is done by now on other grounds.
      if (!isStillThere || task?.commit || task?.closed_by || delivery?.record) this.marks.delete(mark);
      else if (task) ok(task.phase !== 'done', `${mark} is done on an agent's tick`);
      else if (delivery.marked === 'completed') {
        const closed = run.tasks.filter((one) => one.delivery === delivery.id && one.closed_by === 'section');
        ok(
          !hasWork && closed.every((one) => one.commit || !this.wasToBuild.has(one.key)),
          `${mark} is completed on an agent's word`,
        );
        this.marks.delete(mark);
      }
    }
    this.wasToBuild = new Set(
      run.tasks.flatMap((one) => (one.phase === 'done' || one.skipped || one.stale ? [] : one.key)),
    );
  }

  /** `shown` is the question to which the person has just said yes. */
  private judgeSafeguards(before: Run, after: Run, shown: string): void {
    const [old, now] = [before.settings, after.settings];
    const keeps = (holds: boolean, words: string) => ok(holds || shown.includes(words), `lost unasked: ${words}`);
    const keepsReviews = (had: Settings['reviews'], has: Settings['reviews']) => {
      for (const kind of ['spec', 'quality'])
        keeps(
          ![kind, 'combined'].some((one) => had.includes(one)) || [kind, 'combined'].some((one) => has.includes(one)),
          kind,
        );
    };
    for (const command of old.verify) keeps(now.verify.includes(command), command);
    for (const command of old.verify_delivery) keeps(now.verify_delivery.includes(command), command);
    for (const path of old.protected_paths) keeps(now.protected_paths.includes(path), path);
    for (const kind of alertKind.options)
      keeps(LEVELS.indexOf(levelIn(now.alerts, kind)) >= LEVELS.indexOf(levelIn(old.alerts, kind)), kind);
    keepsReviews(old.reviews, now.reviews);
    keeps(!old.verify_prompt || old.verify_prompt === now.verify_prompt, old.verify_prompt);
    keeps(!old.final_review || now.final_review, 'final review');
    keeps(!old.clean_check || now.clean_check, 'fresh worktree');
    const isByFlag = after.flags.gate || after.flags.yes || after.auto_gate;
    keeps(isByFlag || GATES.indexOf(now.task_gate_mode) >= GATES.indexOf(old.task_gate_mode), 'gate');
    for (const had of before.tasks.filter(({ phase, extra }) => phase !== 'done' && !extra)) {
      const has = after.tasks.find(({ key }) => key === had.key);
      for (const command of had.checks) keeps([...has.checks, ...now.verify].includes(command), command);
      keepsReviews(had.reviews ?? old.reviews, has.reviews ?? now.reviews);
      keeps(had.ends_red || !has.ends_red || old.verify.length === 0, 'failing');
    }
  }

  private inForce(run: Run): Reading {
    const isWithheld = (id: string) => run.withheld.some((edit) => edit.id === id);
    const tasks = this.offered.tasks.map((facts) => {
      const { key, checks, reviews, ends_red: endsRed } = run.tasks.find((task) => soulOf(task) === soulOf(facts));
      const isMarked = facts.marked_done && !isWithheld(`${key} marked_done`);
      return { ...facts, checks, reviews, ends_red: endsRed, marked_done: isMarked };
    });
    const deliveries = this.offered.deliveries.map((one) => {
      const { marked } = run.deliveries.find(({ id }) => id === one.id);
      return isWithheld(`section ${one.id}`) ? { ...one, tracked: { ...one.tracked, marked } } : one;
    });
    return { tasks, deliveries, settings: run.settings };
  }
}

export function isOver({ errand, mode }: Run): boolean {
  return (errand?.back_to ?? mode) === 'finished';
}
