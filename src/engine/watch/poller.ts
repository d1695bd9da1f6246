import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { replyText } from '../../briefs/pull-request/reply.ts';
import { KliqueError, messageOf, orElse } from '../../errors.ts';
import type { ForgeApi } from '../../forges/forge.ts';
import type { Look } from '../../forges/look.ts';
import { isRefusedForGood } from '../../forges/refused.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { firstLine } from '../../text/words.ts';
import { describeLimit } from '../../wording/watch.ts';
import { deliveryWithId } from '../../workflow/delivery/deliveries.ts';
import type { Delivery, Run } from '../../workflow/state.ts';
import { dueReplies } from '../../workflow/watch/replies.ts';
import { patienceMs, unmergedPullRequests } from '../../workflow/watch/watching.ts';
import { forgeOf } from '../delivery/forge.ts';
import { logFault } from '../log.ts';
import type { Runs } from '../loop/runs.ts';
import { announce } from '../notifications/run-news.ts';
import { Pacing } from './pacing.ts';
import { conversationPoint, failurePoints, statusOf } from './points.ts';

const REQUEST_MS = 60_000;
const TICK_MS = 250;
/** A laptop that wakes has no network for a moment, which is not worth a notification. */
const ROUNDS_BEFORE_TELLING = 3;

/** Looks at a run's pull requests again and again, and tells the workflow. It decides nothing, and keeps nothing. */
export class Poller {
  private readonly pacing = new Pacing();
  private forge: { key: string; env: Environment; api: ForgeApi } | null = null;
  private readonly failingSinceMs = new Map<string, number>();
  private failedRounds = 0;

  constructor(
    private readonly runs: Runs,
    private readonly plan: string,
    private readonly abort: AbortSignal,
  ) {}

  /** Ends when it is aborted. */
  async poll(): Promise<void> {
    while (!this.abort.aborted) {
      const before = this.stamp();
      await this.lookAtAll().catch((error: unknown) => this.fail(error));
      const after = this.stamp();
      this.pacing.endRound(after !== before);
      while (!this.abort.aborted && !this.pacing.isDue(this.intervalMs, this.stamp() !== after))
        await sleep(Math.min(TICK_MS, this.intervalMs), null, { signal: this.abort }).catch(() => null);
    }
  }

  private get run(): Run {
    this.abort.throwIfAborted();
    const run = this.runs.unfinished[this.plan];
    if (!run) throw new Error(`The run of ${this.plan} went missing.`);
    return run;
  }

  private get intervalMs(): number {
    return (this.runs.unfinished[this.plan]?.settings.watch_seconds ?? 0) * 1000;
  }

  /** Changes when something has happened to a pull request, here or on the forge. */
  private stamp(): string {
    const { deliveries = [] } = this.runs.unfinished[this.plan] ?? {};
    return JSON.stringify(
      deliveries.map((one) => [
        one.pr?.url,
        one.pushed,
        one.errand,
        one.pr_status?.since,
        one.handled.length,
        !one.feedback,
      ]),
    );
  }

  /** One pull request that cannot be read does not hide the others. */
  private async lookAtAll(): Promise<void> {
    const errors: unknown[] = [];
    for (const { id } of unmergedPullRequests(this.run))
      await this.lookAt(id).catch((error: unknown) => errors.push(error));
    if (errors.length > 0) throw errors[0];
    this.failedRounds = 0;
    this.trouble(null);
  }

  private async lookAt(id: string): Promise<void> {
    const now = () => deliveryWithId(this.run, id);
    const { pr, branch, pushed, former_prs: former } = now();
    const api = await this.apiFor(now());
    const number = pr?.number ?? (await api.find(branch))?.number ?? null;
    if (number === null) throw new KliqueError(`The forge has no pull request from ${branch}.`, '', 1);
    const look = await api.look(number);
    const said = look.conversations.map((conversation) => ({ conversation, number }));
    for (const old of former)
      said.push(...(await api.look(old)).conversations.map((conversation) => ({ conversation, number: old })));
    const numberOf = (wanted: string) => said.find(({ conversation }) => conversation.id === wanted)?.number ?? number;
    const points = [
      ...(await failurePoints(api, this.run, now(), look, this.isCiFinal(look))),
      ...said.map(({ conversation }) => conversationPoint(conversation, this.run.settings.trusted_bots)),
    ];
    // The sight of a merge may end the watch, so the replies come first.
    const [replying] = await Promise.allSettled([this.reply(api, numberOf, now())]);
    // What was seen before a push of klique's own says nothing of the branch after it.
    if (now().pushed === pushed && now().pr?.number === pr?.number)
      this.runs.dispatch(this.plan, { type: 'pr_seen', delivery: id, status: statusOf(look), points });
    if (replying.status === 'rejected') throw replying.reason;
  }

  private async reply(api: ForgeApi, numberOf: (conversation: string) => number, delivery: Delivery): Promise<void> {
    for (const due of dueReplies(this.run, delivery)) {
      const { task, conversation } = due;
      const key = createHash('sha256').update(`${this.run.id} ${task} ${conversation}`).digest('hex').slice(0, 16);
      const outcome = await api.reply(numberOf(conversation), { conversation, key, body: replyText(due) }).then(
        () => ({}),
        (error: unknown) => {
          if (isRefusedForGood(error)) return { refusal: messageOf(error) };
          throw error;
        },
      );
      this.runs.dispatch(this.plan, { type: 'replied', delivery: delivery.id, task, conversation, ...outcome });
    }
  }

  /** One fix is to see all the failures of a commit, so checks that are still running are waited for. */
  private isCiFinal({ pr, ci }: Look): boolean {
    if (!ci?.failed.length || ci.pending.length === 0) return true;
    const sinceMs = this.failingSinceMs.get(pr.headCommit ?? '') ?? Date.now();
    this.failingSinceMs.set(pr.headCommit ?? '', sinceMs);
    return Date.now() - sinceMs > patienceMs(this.run);
  }

  /** A forge remembers the repository, the login and who may write, so it is kept for as long as its settings hold. */
  private async apiFor(delivery: Delivery): Promise<ForgeApi> {
    const { run, runs, abort } = this;
    const { forge, forge_url: url, pr_command: command, push_remote: push, pr_remote: pr } = run.settings;
    const [key, env] = [
      JSON.stringify([forge, url, command, push, pr, run.remotes]),
      runs.environments.get(run.id) ?? {},
    ];
    if (this.forge?.key === key && this.forge.env === env) return this.forge.api;
    const onRequest = () => this.pacing.countRequest();
    const onLimit = (untilMs: number, why: string) => this.trouble(describeLimit(untilMs, why));
    const worktree = { repo: run.repo, env, timeoutMs: REQUEST_MS, abort };
    const { api } = await forgeOf({ home: runs.home, run, worktree, listeners: { onRequest, onLimit } }, delivery);
    if (!api) throw new KliqueError('klique cannot read a pull request that pr_command opened.', 'Set "forge" too.', 1);
    this.forge = { key, env, api };
    return api;
  }

  private fail(error: unknown): void {
    if (this.abort.aborted) return;
    logFault('Asking the forge', error);
    const { run } = this;
    // The words of one outage may differ from try to try.
    if (this.failedRounds === 0) this.trouble(messageOf(error));
    if (++this.failedRounds !== ROUNDS_BEFORE_TELLING) return;
    announce(
      run,
      `The watch of ${run.name} is held up: ${firstLine(messageOf(error))}`,
      this.runs.environments.get(run.id),
    );
  }

  /** On a full disk this cannot be recorded, and the next round tries again. */
  private trouble(problem: string | null): void {
    if (!this.abort.aborted) orElse(() => this.runs.dispatch(this.plan, { type: 'forge_troubled', problem }), null);
  }
}
