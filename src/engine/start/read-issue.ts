import { KliqueError } from '../../errors.ts';
import { isOtherOrigin, shownUrl } from '../../forges/address.ts';
import type { Issue } from '../../forges/forge.ts';
import { forgeSettingsOf } from '../../project/config/forge-settings.ts';
import { loadConfig } from '../../project/config/load.ts';
import type { Params, Reply } from '../../protocol/methods.ts';
import type { Home } from '../../store/home.ts';
import { resolveBase } from '../../system/git/checkout.ts';
import { Git } from '../../system/git/git.ts';
import { readRemotes, remoteUrl, requireRemote } from '../../system/git/remote.ts';
import { oneLine } from '../../text/printable.ts';
import { remotesOf } from '../../workflow/delivery/deliveries.ts';
import { reachForge } from '../delivery/forge.ts';

const TIME_LIMIT_MS = 30_000;
const OR_PASTE = 'give its text: klique do -';

/** An open issue of the repository that the pull request would go to. No other address is ever asked. */
export async function readIssue(home: Home, request: Params<'readIssue'>): Promise<Reply<'readIssue'>> {
  const { repo, env, number } = request;
  const git = new Git(repo, env);
  const settings = forgeSettingsOf(loadConfig(home.folder, repo).config);
  const base = await resolveBase(git, request.base);
  const remotes = remotesOf({ settings, remotes: await readRemotes(git, base.name) });
  if (!remotes)
    throw new KliqueError(
      `There is no remote to read issue ${number} from.`,
      `Add one with git remote add, or ${OR_PASTE}`,
    );
  const remote = await remoteUrl(git, await requireRemote(git, remotes.pr, 'pr_remote'), 'fetch');
  const { forge_url: address } = settings;
  // The start question, which shows that address, has not been asked yet.
  if (address?.from_repo && !request.yes && isOtherOrigin(address.url, remote)) {
    throw new KliqueError(
      `Only the repository's config names ${oneLine(address.url)}, and your token would go there.`,
      'If that is right, put "forge_url" in your own config, or add --yes.',
    );
  }
  const limits = { repo, env, timeoutMs: TIME_LIMIT_MS, abort: new AbortController().signal };
  // pr_command only opens pull requests, so without it nothing is written to the folder.
  const forge = await reachForge(remotes, { ...settings, pr_command: null }, limits, home.folder);
  const issue = await forge.api?.readIssue(number);
  const place = `${remotes.pr} (${shownUrl(remote)})`;
  if (request.url && issue && issue.state !== 'moved' && repositoryOf(request.url) !== repositoryOf(issue.url)) {
    const cure = `Run klique in a clone of that repository, or ${OR_PASTE}`;
    throw new KliqueError(`${shownUrl(request.url)} is not an issue of ${place}.`, cure);
  }
  if (!issue)
    throw new KliqueError(`${place} has no issue ${number}.`, 'Check the number, and that your login may see it.');
  requireOpen(number, issue);
  return issue;
}

function requireOpen(number: number, { state, url }: Issue): void {
  if (state === 'open') return;
  const [problem, cure] = (
    {
      closed: [`Issue ${number} is closed`, `Reopen it, or ${OR_PASTE}`],
      moved: [`Issue ${number} has moved to another repository`, `Run klique in a clone of that one, or ${OR_PASTE}`],
      pull_request: [`${number} is a pull request, not an issue`, 'To have its branch reviewed: klique review BRANCH'],
    } as const
  )[state];
  throw new KliqueError(`${problem}: ${oneLine(url)}`, cure);
}

/** The host, the owner and the name in the address of an issue or a pull request. */
function repositoryOf(url: string): string {
  return url.toLowerCase().replace(/^\w+:\/\/(?:www\.)?|\/(?:issues|pulls?)\/\d+(?:[/?#].*)?$/g, '');
}
