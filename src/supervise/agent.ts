import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { LaunchRequest } from '../agents/adapter.ts';
import { adapterNamed } from '../agents/adapters.ts';
import { withoutOuterSession } from '../agents/outer-session.ts';
import type { Program } from '../agents/programs.ts';
import type { Environment } from '../system/environment/environment.ts';
import { withOwnProgram } from '../system/environment/worktree-environment.ts';
import { injectFiles, restoreInjected } from '../system/injected-files.ts';
import { TAG_VARIABLE } from '../system/processes/end.ts';
import type { LauncherHost } from '../system/runner/launcher.ts';
import type { AgentCommand, Runner } from '../system/runner/runner.ts';
import { toolFor } from '../system/sandbox/wrap.ts';
import type { Pane } from '../system/tmux/session.ts';
import { both, meanwhile } from '../system/wait.ts';
import { Attempt, SCREEN_FILE } from './attempt.ts';
import { Headless } from './hosts/headless.ts';
import type { Host } from './hosts/host.ts';
import type { LaunchLog } from './launch-log.ts';
import { giveHelp, recordHelp } from './sandbox-help.ts';

interface AgentPlace {
  host: Host;
  runner: Runner;
  /** Holds the folder of each attempt. */
  folder: string;
  /** Every process of the agent carries it. */
  tag: string;
  /** The klique command, as an absolute path. */
  bin: string;
  log?: LaunchLog;
  /** Sees that tmux runs and holds the environment. `pane` is the one that the session has. */
  readyHost(pane: Pane | null): Promise<void>;
}

export interface Start
  extends Partial<Pick<LaunchRequest, 'readOnly' | 'readable' | 'writable' | 'isAdHoc' | 'autoyes'>> {
  program: Program;
  /** Without a brief the agent waits for the person. A resumed conversation gets only the follow-up. */
  brief: { whole: string; followUp: string | null } | null;
  /** The conversation to continue. */
  resume: string | null;
  variables?: Environment;
}

/** The agent of a task, a planner or an ad-hoc instance. All it knows is in files, so a new engine adopts it as it is. */
export class Agent {
  readonly host: Host;

  constructor(private readonly place: AgentPlace) {
    this.host = place.host;
  }

  attempt(name: string): Attempt {
    return new Attempt(join(this.place.folder, name), this.place.log);
  }

  /** `describe` is called once the attempt has an empty folder and a path for its report. `title` is for the pane's status line. */
  async start(attempt: Attempt, title: string, describe: () => Start | Promise<Start>): Promise<void> {
    const { host, runner, folder, log, readyHost } = this.place;
    const mayHavePane = log?.hasAnyIn(folder) ?? true;
    attempt.prepare();
    const isHeadless = host instanceof Headless;
    const found = Promise.resolve(mayHavePane ? host.pane() : null).then(async (pane) => {
      if (!isHeadless) await readyHost(pane);
      return pane;
    });
    const launcherHost: LauncherHost = {
      spawn: async (argv) => host.spawn(argv, attempt.name, title, await found),
      isAlive: async () => (await host.pane())?.isDead === false,
    };
    const prepare = async () => this.commandFor(attempt, await describe(), isHeadless);
    await both(runner.launch(attempt.folder, isHeadless, launcherHost, prepare), found);
  }

  private async commandFor(attempt: Attempt, start: Start, isHeadless: boolean): Promise<AgentCommand> {
    const { runner, tag, bin } = this.place;
    const { repo, path, env: shellEnv, abort, sandbox } = runner.settings;
    const { program, brief, variables, ...options } = start;
    const { folder, inbox } = attempt;
    const briefPath = brief && attempt.briefPath;
    const followUpPath = brief?.followUp && options.resume ? attempt.path('follow-up.md') : null;
    if (briefPath) writeFileSync(briefPath, brief.whole);
    if (followUpPath) writeFileSync(followUpPath, brief?.followUp ?? '');

    const env = { ...withoutOuterSession(runner.environmentIn(path)), ...program.env };
    const request: LaunchRequest = {
      readOnly: false,
      readable: [],
      isAdHoc: false,
      autoyes: false,
      ...options,
      checkout: repo,
      worktree: path,
      headless: isHeadless,
      isSandboxed: sandbox !== null,
      isInSrt: sandbox !== null && toolFor(sandbox, sandbox.agent_network) === 'srt',
      env,
      folder,
      inbox,
      briefPath,
      followUpPath,
      bin,
      argv: withOwnProgram(program.argv, { ...shellEnv, ...program.env }, repo),
    };
    const adapter = adapterNamed(program.adapter);
    const launch = await adapter.launch(request);
    attempt.recordLaunch(program, launch, tag);

    abort.throwIfAborted();
    if (launch.lend) injectFiles(path, launch.lend);
    const own = { KLIQUE_REPORT: attempt.reportPath, KLIQUE_BIN: bin, [TAG_VARIABLE]: tag };
    const whole = { ...env, ...launch.env, ...variables, ...(briefPath && { KLIQUE_BRIEF: briefPath }), ...own };
    const state = sandbox ? adapter.sandbox?.(request) : [];
    if (sandbox) recordHelp(folder, launch.lend ? path : null, state ?? []);
    const needs = {
      isReadOnly: request.readOnly,
      write: [inbox],
      read: [folder, ...request.readable],
      programs: request.argv,
      state,
    };
    return { argv: launch.argv, stdin: launch.stdin, env: whole, needs };
  }

  /** Ends the agent and all that it started, and keeps what its pane showed. The session stays. */
  async stop(seen?: Pane | null): Promise<void> {
    const { host, runner, folder, tag } = this.place;
    const pane = seen ?? (existsSync(folder) ? await host.pane() : null);
    const end = async () => {
      await runner.endAll(tag, pane && !pane.isDead ? pane.pid : null);
      if (pane) giveHelp(join(folder, pane.attempt));
      restoreInjected(runner.settings.path);
    };
    // A dead pane's screen stays as it is.
    await (pane?.isDead ? meanwhile(this.keepScreen(pane), end) : this.keepScreen(pane).finally(end));
  }

  /** Comes before the agent is ended, since a full-screen program takes its screen with it. */
  async keepScreen(pane: Pane | null): Promise<void> {
    const { host, folder } = this.place;
    const kept = pane && existsSync(join(folder, pane.attempt)) && join(folder, pane.attempt, SCREEN_FILE);
    if (kept && !existsSync(kept)) writeFileSync(kept, `${await host.scrollback(pane)}\n`);
  }
}
