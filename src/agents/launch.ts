import { writeFileSync } from 'node:fs';
import type { Environment } from '../shell/environment.ts';
import { lendFiles } from '../shell/lent-files.ts';
import { MARK_VARIABLE } from '../shell/processes.ts';
import { withOwnProgram, worktreeEnvironment } from '../shell/worktree-environment.ts';
import { printable } from '../text/printable.ts';
import type { Host, Pane } from '../tmux/session.ts';
import type { LaunchRequest } from './adapter.ts';
import { adapterNamed } from './adapters.ts';
import type { Attempt } from './attempt.ts';
import { OWNER_FILE } from './inbox.ts';
import { withoutOuterSession } from './outer-session.ts';
import type { Program } from './programs.ts';

export interface Start {
  /** It has been prepared, and has its brief. */
  attempt: Attempt;
  agent: Program;
  host: Host;
  /** For the pane's status line. */
  title: string;
  /** `env` is that of the shell that asked for it. */
  request: Omit<LaunchRequest, 'argv' | 'folder' | 'inbox'>;
  /** klique's own, which nothing overrides. */
  variables: Environment;
  /** Gets the host ready. It may throw, to start nothing. */
  beforeSpawn(pane: Pane | null): Promise<void>;
}

export async function launchAgent({
  attempt,
  agent,
  host,
  title,
  request,
  variables,
  beforeSpawn,
}: Start): Promise<void> {
  const env = {
    ...worktreeEnvironment(withoutOuterSession(request.env), request.checkout, request.worktree),
    ...agent.env,
  };
  const argv = withOwnProgram(agent.argv, { ...request.env, ...agent.env }, request.checkout);
  const { folder, inbox, reportPath } = attempt;
  const launch = await adapterNamed(agent.adapter).launch({ ...request, env, argv, folder, inbox });
  const launcher = await attempt.writeLauncher(launch, request.worktree, agent.adapter, request.headless);
  writeFileSync(attempt.path(OWNER_FILE), variables[MARK_VARIABLE] ?? '');
  const pane = await host.pane();
  await beforeSpawn(pane);
  if (launch.lend) lendFiles(request.worktree, launch.lend);
  await host.spawn(launcher, attempt.name, title, pane);
  const whole = { ...env, ...launch.env, ...variables, KLIQUE_REPORT: reportPath, KLIQUE_BIN: request.bin };
  await attempt.handOver(whole, async () => (await host.pane())?.isDead === false);
}

/** For an agent whose turn is `ready`. */
export async function pastePrompt(attempt: Attempt, host: Host, pane: Pane): Promise<void> {
  const text = printable(attempt.takePaste() ?? '').trim();
  const { leadIn, leadOut = '', holdsText } = adapterNamed(attempt.adapter);
  if (text) await host.submit(pane, leadIn(text), text + leadOut, async () => {}, holdsText);
}
