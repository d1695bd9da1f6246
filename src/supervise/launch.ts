import { writeFileSync } from 'node:fs';
import type { LaunchRequest } from '../agents/adapter.ts';
import { adapterNamed } from '../agents/adapters.ts';
import { OWNER_FILE } from '../agents/inbox.ts';
import { withoutOuterSession } from '../agents/outer-session.ts';
import type { Program } from '../agents/programs.ts';
import type { Environment } from '../system/environment/environment.ts';
import { withOwnProgram, worktreeEnvironment } from '../system/environment/worktree-environment.ts';
import { injectFiles } from '../system/injected-files.ts';
import { TAG_VARIABLE } from '../system/processes.ts';
import type { Host, Pane } from '../system/tmux/session.ts';
import { printable } from '../text/printable.ts';
import type { Attempt } from './attempt.ts';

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
  writeFileSync(attempt.path(OWNER_FILE), variables[TAG_VARIABLE] ?? '');
  const pane = await host.pane();
  await beforeSpawn(pane);
  if (launch.lend) injectFiles(request.worktree, launch.lend);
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
