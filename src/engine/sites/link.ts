import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { toFailure } from '../../errors.ts';
import { SiteConnection, Unreachable } from '../../sites/connection.ts';
import { transportTo } from '../../sites/hosts.ts';
import type { Transport } from '../../sites/transport.ts';
import type { SiteRecord } from '../../store/far-runs.ts';
import { basicEnvironment, type Environment } from '../../system/environment/environment.ts';
import type { Copies } from './copies.ts';
import { tellRequester } from './waiting.ts';

const PING_MS = 10_000;
/** By the wall clock, so that a connection from before a laptop's sleep is not waited for. */
const SILENCE_MS = 45_000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 60_000;
const LEAST_REST_MS = 30;
/** How long a failure answers for a screen's views, which would otherwise connect several times a second. */
const FAILURE_MS = 10_000;
const LASTING_FAILURE_MS = 300_000;

/** A lasting line to a site. It keeps the copies of the runs there up to date, for as long as any of them is moving. */
export class SiteLink {
  env: Environment = basicEnvironment();
  hasConnected = false;
  /** The runs that are sent to a site take turns, since they may share a checkout there. */
  readonly sending = new Mutex();
  private connection: SiteConnection | null = null;
  private connecting: Promise<SiteConnection> | null = null;
  /** The plans of the requests that are under way. A site may not have the run of one yet. */
  private readonly requests: string[] = [];
  private readonly pulls = new Mutex();
  private following: Promise<void> | null = null;
  private isStale = false;
  private wake = () => {};
  private failure: { error: Unreachable; atMs: number } | null = null;
  private heardMs: number;
  private usedMs = 0;
  /** A connection that is open says nothing of the copies until it has been read from. */
  private isRead = false;

  constructor(
    readonly name: string,
    readonly site: SiteRecord,
    private readonly copies: Copies,
  ) {
    this.heardMs = Date.parse(site.heard_at);
  }

  get transport(): Transport {
    return transportTo(this.copies.home, this.site, this.env);
  }

  get isFollowing(): boolean {
    return this.following !== null;
  }

  get isInUse(): boolean {
    return this.requests.length > 0;
  }

  /** Connects for something that the person has asked for, and makes or wakes the site if need be. */
  async start(): Promise<SiteConnection> {
    if (!this.current()) await this.transport.start((text) => tellRequester(`${this.name}: ${text}`));
    return this.connect();
  }

  /** Fails as the last try to connect did, if that was only just now. */
  requireNoRecentFailure(): void {
    if (!this.failure || this.connecting) return;
    const { error, atMs } = this.failure;
    if (Date.now() - atMs < (error.reason.isLasting ? LASTING_FAILURE_MS : FAILURE_MS)) throw error;
  }

  /** Carries out a request about a plan. Its run is followed from then on. */
  async use<T>(plan: string, request: (connection: SiteConnection) => Promise<T>): Promise<T> {
    this.requests.push(plan);
    try {
      return await request(await this.start());
    } finally {
      this.requests.splice(this.requests.indexOf(plan), 1);
      this.usedMs = Date.now();
      if (!this.following) this.follow();
    }
  }

  /** Brings these plans' copies up to date. It `isAwaited` by the request that has changed them. */
  pull(connection: SiteConnection, plans: readonly string[], isAwaited = false): Promise<void> {
    return this.pulls.runExclusive(async () => {
      if (isAwaited) for (const plan of plans) this.copies.expire(plan);
      for (const plan of plans)
        await this.copies.pull(connection, plan, this.env, !isAwaited && this.requests.includes(plan));
      this.heard();
    });
  }

  /** Waits no longer than this for the copies to be up to date. A site that has said nothing by then is shown so. */
  async refresh(waitMs: number): Promise<void> {
    const asked = Date.now();
    this.failure = null;
    const update = async () => {
      await this.pulls.runExclusive(() => this.copies.placeAgain(this.name, this.env));
      if (this.moving().length === 0) return;
      const connection = await this.connect();
      await this.pull(connection, this.moving());
    };
    const updated = update().catch((error: unknown) => this.fail(error));
    // A pull may be fetching a lot, while the site answers well.
    this.ping();
    const limit = new AbortController();
    const isLate = await Promise.race([updated.then(() => false), sleep(waitMs, true, limit).catch(() => false)]);
    limit.abort();
    if (isLate && (this.heardMs < asked || !this.isRead) && !this.copies.isUnreachable(this.name))
      this.fail(new Unreachable(this.site.host, { problem: 'It has not answered yet.', cure: '' }));
    this.follow();
  }

  close(): void {
    this.connection?.close();
    this.connection = null;
    this.wake();
  }

  private moving(): string[] {
    return this.copies.plansOn(this.name).filter((plan) => this.copies.records.runs[plan]?.is_moving);
  }

  private follow(): void {
    this.isStale = true;
    this.wake();
    if (this.failure?.error.reason.isLasting) return;
    this.following ??= this.keepUp().finally(() => {
      this.following = null;
    });
  }

  private async keepUp(): Promise<void> {
    for (let retryMs = FIRST_RETRY_MS; this.moving().length > 0; ) {
      try {
        const [connection, began] = [await this.connect(), performance.now()];
        this.isStale = false;
        await this.pull(connection, this.moving());
        retryMs = FIRST_RETRY_MS;
        // A busy run is read for at most half of the time.
        await sleep(Math.max(LEAST_REST_MS, Math.min(performance.now() - began, 1000)));
        if (!this.isStale && this.moving().length > 0) await this.rest(LAST_RETRY_MS);
      } catch (error) {
        this.fail(error);
        if (error instanceof Unreachable && error.reason.isLasting) return;
        await this.rest(retryMs);
        retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
      }
    }
  }

  private rest(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  private current(): SiteConnection | null {
    if (this.connection && Date.now() - this.heardMs > SILENCE_MS) {
      this.connection.close('It has stopped answering.');
      this.connection = null;
    }
    return this.connection;
  }

  private async connect(): Promise<SiteConnection> {
    const current = this.current();
    if (current) return current;
    this.connecting ??= this.open().finally(() => {
      this.connecting = null;
    });
    return this.connecting;
  }

  private async open(): Promise<SiteConnection> {
    const onChange = () => {
      this.isStale = true;
      this.wake();
    };
    const connection = await SiteConnection.open(this.site.host, this.transport, this.env, onChange).catch(
      (error: unknown) => {
        if (error instanceof Unreachable) this.failure = { error, atMs: Date.now() };
        this.fail(error);
        throw error;
      },
    );
    this.failure = null;
    [this.connection, this.hasConnected, this.heardMs, this.isRead] = [connection, true, Date.now(), false];
    const timer = setInterval(() => {
      // A site that nobody is connected to can give its machine back.
      if (this.following || this.isInUse || Date.now() - this.usedMs < PING_MS) this.ping();
      else this.close();
    }, PING_MS);
    void connection.closed.then(() => {
      clearInterval(timer);
      if (this.connection === connection) this.connection = null;
      onChange();
    });
    return connection;
  }

  private ping(): void {
    const connection = this.current();
    // A failure shows as the connection's end, or as silence.
    connection?.request('ping', {}).then(
      () => {
        this.heardMs = Date.now();
      },
      () => {},
    );
  }

  private heard(): void {
    [this.heardMs, this.isRead] = [Date.now(), true];
    this.site.heard_at = new Date(this.heardMs).toISOString();
    this.copies.markUnreachable(this.name, null);
  }

  private fail(error: unknown): void {
    const { problem, cure, isLasting } =
      error instanceof Unreachable ? error.reason : { ...toFailure(error), isLasting: true };
    if (this.isRead) this.site.heard_at = new Date(this.heardMs).toISOString();
    this.copies.markUnreachable(this.name, { since: this.site.heard_at, problem, cure: isLasting ? cure : '' });
  }
}
