import { basename } from 'node:path';
import { installSshd } from '../../../scripts/sshd.mjs';
import { CLIS, pickClis } from './clis.ts';
import { installCluster } from './cluster/install.ts';
import { offerMachine } from './cluster/offer-machine.ts';
import { installGitHubSchemas } from './github-schemas.ts';
import { BACKLOG, install } from './install.ts';
import { installForges } from './install-forges.ts';
import { installRelease } from './install-release.ts';
import { installRunners } from './install-runners.ts';
import { installVersions } from './install-versions.ts';
import { isLoopbackOnly, leaveTheNetwork } from './network.ts';
import { SRT } from './srt.ts';

/** Installs what the chosen tests need, which is the one step that takes a network, and then leaves the network. */
export default async function prepare({ vitest, provide }) {
  const files = vitest.state.getPaths().map((path) => basename(path));
  const willRun = (prefix) => files.some((file) => file.startsWith(prefix));
  const picked = pickClis(process.env.KLIQUE_CLI, vitest.config.testNamePattern);
  for (const cli of [BACKLOG, ...CLIS]) {
    if (willRun(cli.name) || (willRun('contract') && picked.includes(cli))) install(cli);
  }
  if (['sandbox-srt', 'contract-sandbox'].some(willRun)) install(SRT);
  if (willRun('versions')) installVersions();
  if (willRun('upgrade')) installRelease();
  if (willRun('remote-ssh') && !isLoopbackOnly()) installSshd();
  if (willRun('runners')) installRunners();
  if (['forge-github', 'forge-schemas', 'forge-deliveries', 'claude-in-ci', 'watch'].some(willRun))
    installGitHubSchemas();
  if (willRun('remote-kubernetes')) {
    installCluster();
    await offerMachine();
  }
  installForges();
  leaveTheNetwork();
  provide(
    'clis',
    picked.map(({ name }) => name),
  );
}
