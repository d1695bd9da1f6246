import { join } from 'node:path';
import { commonFolderOf } from '../git/worktrees/links.ts';
import type { Network } from './sandbox.ts';

const READ_ONLY = /read-only file ?system|EROFS/i;
const NO_ROUTE =
  /ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH|resolve host|name resolution|network is unreachable|connection refused|(?:failed to|couldn't|could not) connect|allowlist|tunnel/i;
const NO_LOGIN =
  /\bE401\b|ENEEDAUTH|401:? Unauthorized|Permission denied \(publickey|Host key verification failed|could not read Username|failed to write commit object/i;
const NO_SOCKET = /\/[\w.-]+\.sock\b|\.s\.PGSQL|Docker daemon/;

interface Circumstances {
  repo: string;
  worktree: string;
  network: Network;
  seesCheckout: boolean;
}

/** A program that fails in the sandbox cannot know why. This says which of its limits the output points to, if any. */
export function hintsFor(output: string, { repo, worktree, network, seesCheckout }: Circumstances): string[] {
  const repository = commonFolderOf(repo) ?? join(repo, '.git');
  const refused = output.split('\n').filter((line) => READ_ONLY.test(line));
  const namesCheckout = output.replaceAll(worktree, '').replaceAll(repository, '').includes(`${repo}/`);
  const limits = [
    refused.some((line) => line.includes(repository)) &&
      'the repository is read-only. klique itself fills submodules, runs your hooks and commits.',
    refused.some((line) => !line.includes(repository)) &&
      'most folders are read-only. sandbox.writable in your own config can add one.',
    namesCheckout && !seesCheckout && 'your checkout is hidden. sandbox.readable in your own config can show a part.',
    network !== 'open' && NO_ROUTE.test(output) && 'the network is limited by sandbox.network.',
    NO_LOGIN.test(output) && 'logins and keys are hidden. sandbox.readable in your own config can show a file.',
    NO_SOCKET.test(output) && "this machine's sockets are hidden. sandbox.readable in your own config can show one.",
  ];
  return limits.flatMap((limit) => (limit ? `klique: This ran in the sandbox, where ${limit}` : []));
}
