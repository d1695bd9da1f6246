import { ok } from 'node:assert';
import type { Action } from '../../../src/workflow/events.ts';
import type { OpenQuestion } from '../../../src/workflow/queries.ts';
import type { Delivery, Run } from '../../../src/workflow/state.ts';
import type { DueReply } from '../../../src/workflow/watch/replies.ts';
import { isPolling } from '../../../src/workflow/watch/watching.ts';
import type { Ledger } from './ledger.ts';
import { type Branch, originalOf } from './repository.ts';
import type { World } from './world.ts';

/** What the person allowed a watch, and whether each failure and message is acted on once. */
export class WatchLedger {
  private isAgreed = false;
  /** By key: the fix that took it up, or null once the person has said no. */
  private readonly takenBy = new Map<string, string | null>();
  /** By conversation: the task that it has been told of. */
  private readonly replied = new Map<string, string>();
  /** By delivery: the fixes in a row that no person asked for. */
  private readonly unasked = new Map<string, number>();

  constructor(private readonly parts: { ledger: Ledger; world: World }) {}

  took(action: Action, answered: OpenQuestion | undefined, before: Run, after: Run, reached: Set<string>): void {
    const { ledger } = this.parts;
    const choice = action.type === 'answered' ? action.choice : null;
    const isNew = action.type === 'run_requested' && action.seed;
    if (isNew) for (const list of [this.takenBy, this.replied, this.unasked]) list.clear();
    if (isNew || !after.watch) this.isAgreed = ledger.watchSaysYes = false;
    if (action.type === 'watch_requested' && action.yes && after.watch) ledger.watchSaysYes = true;
    const isYes = answered?.kind === 'start' && choice === 'yes';
    if (after.watch && (isYes || ledger.flags.yes || ledger.watchSaysYes)) this.isAgreed = true;
    ok(this.isAgreed || !isPolling(after), 'it watches before a yes');
    if (isNew) return;

    if (before.watch && !after.watch) {
      const isStop = action.type === 'stopped' || choice === 'stop' || (answered?.kind === 'start' && choice === 'no');
      const open = after.deliveries.find(({ pr, merged, is_closed: isClosed }) => pr && !merged && !isClosed);
      ok(!open || isStop || ledger.flags.watch === false, `the watch ends while PR ${open?.id} is open`);
    }
    if (answered?.kind === 'fix') {
      const { feedback } = before.deliveries.find(({ id }) => id === answered.delivery);
      if (feedback.doubt) reached.add(`doubt ${feedback.doubt}`);
      if (choice === 'no') for (const key of feedback.keys) this.takenBy.set(key, null);
      else this.unasked.set(answered.delivery, 0);
    }
    for (const { key, delivery, extra } of after.tasks) {
      if (!extra?.assignment?.keys?.length || before.tasks.some((old) => old.key === key)) continue;
      const isAsked = action.type !== 'pr_seen';
      for (const one of extra.assignment.keys) {
        // The person may have a failure looked at again.
        ok(!this.takenBy.has(one) || (isAsked && one.startsWith('ci ')), `${one} is acted on twice`);
        this.takenBy.set(one, key);
      }
      if (isAsked) continue;
      reached.add('a fix by the watch');
      const rounds = extra.assignment.feedback.includes('person') ? 0 : (this.unasked.get(delivery) ?? 0) + 1;
      ok(rounds <= after.settings.max_fix_rounds, `PR ${delivery} gets ${rounds} fixes in a row that nobody asked for`);
      this.unasked.set(delivery, rounds);
    }
  }

  replying({ task, conversation, commit }: DueReply, { pushed }: Branch): void {
    ok((this.replied.get(conversation) ?? task) === task, `conversation ${conversation} gets a second reply`);
    const published = this.parts.world.historyOf(pushed?.tip ?? null).map(originalOf);
    ok(!commit || published.includes(originalOf(commit)), `a reply names ${commit}, which is not pushed`);
    this.replied.set(conversation, task);
  }

  /** The watch has looked at this open pull request, and has nothing to do or to ask. */
  judgeSettled({ id }: Delivery, run: Run): void {
    const { comments, pushed, tip, hasConflict, pr } = this.parts.world.branchOf(id);
    ok(pushed?.tip === tip, `PR ${id} is left with commits that are not pushed`);
    ok(!hasConflict, `PR ${id} is left with its conflict`);
    const below = run.deliveries.find(({ branch }) => branch === pr.base);
    ok(!below?.merged, `PR ${id} is left on top of PR ${below?.id}, which is merged`);
    for (const { keys, conversation } of comments) {
      ok(this.takenBy.has(keys[0]), `${keys[0]} on PR ${id} is never acted on`);
      const task = run.tasks.find(({ key }) => key === this.takenBy.get(keys[0]));
      ok(!task?.commit || this.replied.has(conversation), `${keys[0]} on PR ${id} gets no reply`);
    }
  }
}
