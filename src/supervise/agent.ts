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
import type { Runner } from '../system/runner/runner.ts';
import { toolFor } from '../system/sandbox/wrap.ts';
import type { Pane } from '../system/tmux/session.ts';
import { both } from '../system/wait.ts';
import { Attempt, SCREEN_FILE } from './attempt.ts';
import { Headless } from './hosts/headless.ts';
import type { Host } from './hosts/host.ts';
import type { LaunchLog } from './launch-log.ts';
import { giveHelp, recordHelp } from './sandbox-help.ts';

export interface AgentPlace {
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
  /** For the pane's status line. */
  title: string;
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

  /** `describe` is called once the attempt has an empty folder and a path for its report. */
  async start(attempt: Attempt, describe: () => Start | Promise<Start>): Promise<void> {
    const { host, runner, tag, bin, readyHost } = this.place;
    const { repo, path, env: shellEnv, abort, sandbox } = runner.settings;
    attempt.prepare();
    const isHeadless = host instanceof Headless;
    const findPane = async () => {
      const pane = await host.pane();
      if (!isHeadless) await readyHost(pane);
      return pane;
    };
    const [{ program, title, brief, variables, ...options }, pane] = await both(
      Promise.resolve(describe()),
      findPane(),
    );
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
    await runner.launch({ ...launch, folder, isHeadless }, whole, needs, {
      spawn: (argv) => host.spawn(argv, attempt.name, title, pane),
      isAlive: async () => (await host.pane())?.isDead === false,
    });
  }

  /** Ends the agent and all that it started, and keeps what its pane showed. The session stays. */
  async stop(seen?: Pane | null): Promise<void> {
    const { host, runner, folder, tag } = this.place;
    const pane = seen ?? (existsSync(folder) ? await host.pane() : null);
    try {
      await this.keepScreen(pane);
    } finally {
      await runner.endAll(tag, pane && !pane.isDead ? pane.pid : null);
      if (pane) giveHelp(join(folder, pane.attempt));
      restoreInjected(runner.settings.path);
    }
  }

  /** Comes before the agent is ended, since a full-screen program takes its screen with it. */
  async keepScreen(pane: Pane | null): Promise<void> {
    const { host, folder } = this.place;
    const kept = pane && existsSync(join(folder, pane.attempt)) && join(folder, pane.attempt, SCREEN_FILE);
    if (kept && !existsSync(kept)) writeFileSync(kept, `${await host.scrollback(pane)}\n`);
  }
}
