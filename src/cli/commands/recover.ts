import { client } from '../../startup/local-client.ts';
import { shortId } from '../../text/words.ts';
import { bold, dim, plain, print, printJson } from '../output.ts';

export async function recover(id: string | undefined, options: { branch?: string; state?: boolean; json?: boolean }) {
  if (options.state) {
    const aside = await client.recoverState();
    return print(plain(`The last good state is back.${aside ? ` The damaged file is now ${aside}` : ''}`));
  }
  if (id !== undefined) {
    const { branch } = await client.recoverWork(id, options.branch);
    return print(plain(`The work is on the new branch ${branch}. To see it: git diff ${branch}^ ${branch}`));
  }
  const saved = await client.savedWork();
  if (options.json) return printJson(saved, 2);
  for (const { commit, at, reason } of saved) {
    print(`${bold(shortId(commit))}  ${dim(at.slice(0, 16).replace('T', ' '))}  ${plain(reason)}`);
  }
  print(
    saved.length > 0 ? '\nPut one on a new branch with: klique recover ID' : 'klique has had no work to save here.',
  );
}
