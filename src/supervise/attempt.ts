import { randomBytes } from 'node:crypto';
import { copyFileSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Adapter, Launch, Observed, Turn } from '../agents/adapter.ts';
import { adapterNamed } from '../agents/adapters.ts';
import { INBOX, OWNER_FILE } from '../agents/inbox.ts';
import { jsonAtEnds } from '../agents/json-lines.ts';
import type { Program } from '../agents/programs.ts';
import { readIfPresent, stampOf } from '../system/files.ts';
import { entriesOf, statsOf } from '../system/folders.ts';
import { ERRORS_FILE, EXIT_FILE, exitCodeIn, isStarted, OUTPUT_FILE, STARTED_FILE } from '../system/runner/launcher.ts';
import { shortenLog } from '../system/runner/process-group.ts';
import { HookEvents } from './hook-events.ts';
import type { LaunchLog } from './launch-log.ts';

/** Holds what the agent's pane showed when it was stopped. */
export const SCREEN_FILE = 'output.txt';
/** What the engine itself may have put in the folder while it got the worktree ready. */
const ENGINE_FILES = /^(moved-aside-\d+|(git|tracker|setup-.*)\.log)$/;

/** One agent invocation, as the files in its folder. They outlast the engine, so its successor can adopt the agent. */
export class Attempt {
  readonly name: string;
  readonly inbox: string;
  readonly briefPath: string;
  readonly events: HookEvents;
  private output = { stamp: '', lines: [] as unknown[] };

  /** An ad-hoc instance has no `log`, since nothing is decided on its word. */
  constructor(
    readonly folder: string,
    private readonly log?: LaunchLog,
  ) {
    this.name = basename(folder);
    this.inbox = this.path(INBOX);
    this.briefPath = this.path('brief.md');
    this.events = new HookEvents(this.inbox);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  /** The first step of a launch. Whatever was in the folder goes, so none of it can pass for this agent's word. */
  prepare(): void {
    if (lstatSync(this.folder, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(this.folder);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(this.folder)) {
      if (!ENGINE_FILES.test(name)) rmSync(this.path(name), { recursive: true, force: true });
    }
    mkdirSync(this.inbox, { mode: 0o700 });
    // An agent at work beside this one can guess the folder, but not this name.
    writeFileSync(this.path('report-name'), `report-${randomBytes(4).toString('hex')}.json`);
    this.log?.add(this.folder);
  }

  /** Keeps what a later engine needs to watch the agent. `tag` is the one that its processes carry. */
  recordLaunch({ adapter, command }: Program, { paste }: Launch, tag: string): void {
    writeFileSync(this.path('adapter'), adapter);
    writeFileSync(this.path('program'), command);
    writeFileSync(this.path(OWNER_FILE), tag);
    if (paste) copyFileSync(paste, this.path('unpasted'));
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  get hasStarted(): boolean {
    return this.log?.hasStarted(this.folder) ?? isStarted(this.folder);
  }

  /** An older klique gave every report the same name. */
  get reportPath(): string {
    return join(this.inbox, readIfPresent(this.path('report-name')) || 'report.json');
  }

  /** The adapter that launched it, whatever the config says by now. */
  get adapter(): string {
    return readIfPresent(this.path('adapter')) ?? '';
  }

  get exitCode(): number | null {
    return exitCodeIn(this.folder);
  }

  observe(seen: Omit<Observed, 'folder' | 'output'>): Turn {
    return adapterNamed(this.adapter).observe({ ...seen, folder: this.folder, output: this.readOutput() });
  }

  respond(answer: Parameters<NonNullable<Adapter['respond']>>[1]): void {
    adapterNamed(this.adapter).respond?.(this.folder, answer);
  }

  /** The prompt that still has to be pasted. It is given only once, since a second paste could double it. */
  takePaste(): string | null {
    const text = readIfPresent(this.path('unpasted'));
    rmSync(this.path('unpasted'), { force: true });
    return text;
  }

  /** What the attempt took. Its agent must have ended. */
  readUsage() {
    const timeOf = (path: string) => statsOf(path)?.mtimeMs;
    const startedMs = timeOf(this.path(STARTED_FILE)) ?? Date.now();
    // An agent may sit at a question for hours after its last word, which is the last change of its inbox.
    const endedMs = timeOf(entriesOf(this.inbox).length > 0 ? this.inbox : this.path(EXIT_FILE)) ?? startedMs;
    const record = { events: this.events, output: this.readOutput(), folder: this.folder, startedMs };
    const usage = adapterNamed(this.adapter).usage?.(record) ?? null;
    return { program: readIfPresent(this.path('program')) ?? '', startedMs, endedMs, usage };
  }

  /** Keeps a headless agent that prints without end from filling the disk. */
  shortenLogs(): void {
    for (const name of [OUTPUT_FILE, ERRORS_FILE]) shortenLog(this.path(name));
  }

  /** Null unless the agent is headless. */
  private readOutput(): unknown[] | null {
    const path = this.path(OUTPUT_FILE);
    if (!statsOf(path)?.isFile()) return null;
    const stamp = stampOf(path);
    if (stamp !== this.output.stamp) this.output = { stamp, lines: jsonAtEnds(path) };
    return this.output.lines;
  }
}
