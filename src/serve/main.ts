import { dirname, join } from 'node:path';
import { Duplex } from 'node:stream';
import { newServer, openChannel } from '../protocol/channel.ts';
import { MARK } from '../sites/install.ts';
import { client } from '../startup/local-client.ts';
import { HistoryReader } from '../store/history.ts';
import { Home } from '../store/home.ts';
import { StateFile } from '../store/state-file.ts';
import { writeKliqueCommand } from '../system/klique-command.ts';
import { addMethods } from './methods.ts';

/** `klique serve`: answers the klique that has sent runs here, over the standard streams, until it goes. */
export async function serve(): Promise<void> {
  const home = new Home();
  home.create();
  // One path for this site's klique, whichever build is the newest.
  const launcher = join(dirname(home.folder), 'klique');
  writeKliqueCommand(launcher, home.folder);
  const server = newServer(() => {});
  const streams = Duplex.from({ readable: process.stdin, writable: process.stdout });
  addMethods(server, openChannel(streams, server), home, launcher);
  process.stdin.once('close', () => process.exit(0));
  process.stdout.write(`\n${MARK} ready\n`);
}

/** `klique serve --resume`: lets the runs go on that a restart of this machine has paused. */
export async function resumeInterrupted(): Promise<void> {
  const home = new Home();
  // An engine that starts pauses the runs that have lost their environment.
  await client.requireRightToSteer();
  for (const plan of Object.keys(new StateFile(home).state.plans)) {
    const run = new StateFile(home).run(plan);
    if (!run || run.site?.has_variables) continue;
    if (run.mode === 'running' && run.flags.headless)
      await client.at(run.repo).send({ kind: 'restoreEnvironment', plan });
    const kinds = new HistoryReader(home, run.id).upTo(run.last_entry).map(({ kind }) => kind);
    const sinceResumed = kinds.slice(kinds.lastIndexOf('resumed') + 1);
    // The person's own pause holds.
    if (run.mode === 'paused' && sinceResumed.includes('environment_lost') && !sinceResumed.includes('pausing'))
      await client.at(run.repo).send({ kind: 'resume', plan });
  }
}
