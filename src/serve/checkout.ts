import { mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { KliqueError, orElse } from '../errors.ts';
import { ONE_OFF_FOLDER, oneOffName } from '../project/plans/name.ts';
import type { Files, SiteParams } from '../sites/methods.ts';
import type { Home } from '../store/home.ts';
import { StateFile } from '../store/state-file.ts';
import type { Environment } from '../system/environment/environment.ts';
import { readStored, writeAtomic, writeDurably } from '../system/files.ts';
import { listCheckouts } from '../system/git/checkout.ts';
import {
  fastForward,
  initRepository,
  moveCheckout,
  setConfig,
  setOwnIgnoreRules,
  setRef,
  shallowCommits,
} from '../system/git/copy.ts';
import { isSetUp } from '../system/git/filters/guard.ts';
import { Git } from '../system/git/git.ts';
import { takePack } from '../system/git/packs.ts';
import { currentBranch, listRefs } from '../system/git/refs/refs.ts';
import { hasWorkUnderWay } from '../workflow/queries.ts';

// A site's checkout stands in for the person's own, as that was when they last started a run.

export async function openCheckout(home: Home, env: Environment, params: SiteParams<'openCheckout'>) {
  const folder = join(dirname(home.folder), 'checkouts', params.name);
  mkdirSync(folder, { recursive: true });
  const git = new Git(realpathSync(folder), env);
  await initRepository(git, params.object_format);
  const shallow = new Set([...(await shallowCommits(git)), ...params.shallow]);
  if (shallow.size > 0) writeAtomic(join(folder, '.git', 'shallow'), `${[...shallow].join('\n')}\n`);
  const refs = await listRefs(git, ['refs/heads/', 'refs/remotes/']);
  return { repo: git.folder, commits: refs.map(({ object }) => object) };
}

/** `behind` are the branches that could not take what the person has on them. */
export async function updateCheckout(
  home: Home,
  git: Git,
  pack: AsyncIterable<Buffer>,
  params: SiteParams<'updateCheckout'>,
) {
  const { head, refs, branches, git_config: config, kept } = params;
  await takePack(git, pack, true);
  for (const [key, value] of Object.entries(config)) await setConfig(git, key, value);
  setOwnIgnoreRules(git, params.ignored);

  // A run's merge into its base lasts until the person's own base moves.
  const lastSent = join(git.folder, '.git', 'klique-sent.json');
  const isSent = readStored(lastSent, z.string()) === head.commit && (await currentBranch(git)) === head.branch;
  // A branch that a worktree has is a run's own, and must not move under it.
  const taken = (await listCheckouts(git)).flatMap(({ path, branch }) => (path !== git.folder && branch) || []);
  const branch = head.branch && !taken.includes(head.branch) ? head.branch : null;
  if (!isSent) await moveCheckout(git, head.commit, branch, kept);
  writeDurably(lastSent, JSON.stringify(head.commit));
  for (const filter of params.filters) await requireFilter(git, filter);
  for (const [ref, object] of Object.entries(refs)) {
    if (ref === `refs/heads/${branch}` || (await git.resolve(ref)) === object) continue;
    if (taken.some((name) => ref === `refs/heads/${name}`))
      throw new KliqueError(`${ref} is the branch of a run, and yours differs from it.`, 'Give --base a commit.');
    await setRef(git, ref, object);
  }

  const runs = Object.values(new StateFile(home).state.plans).filter(({ repo }) => repo === git.folder);
  const inUse = runs.filter(hasWorkUnderWay).flatMap(({ deliveries }) => deliveries);
  const behind: string[] = [];
  for (const [name, commit] of Object.entries(branches)) {
    const isFree = !inUse.some((delivery) => delivery.branch === name);
    if (!(await advance(git, name, commit, isFree))) behind.push(name);
  }
  return { behind };
}

/** git passes over a filter that it lacks, so what git-crypt encrypts for the person would be committed in plain text. */
async function requireFilter(git: Git, filter: string): Promise<void> {
  if (await isSetUp(git, filter)) return;
  throw new KliqueError(
    `git lacks the filter "${filter}", which your files go through, so it would commit them unfiltered, in plain text.`,
    "Set the filter up in that account's own git config, or run the plan without --on. klique sends no filter and no key.",
  );
}

/** Returns whether the branch has the commit now. */
async function advance(git: Git, branch: string, commit: string, isFree: boolean): Promise<boolean> {
  const tip = await git.tipOf(branch);
  if (tip && (await git.isAncestor(commit, tip))) return true;
  if (!isFree || (tip && !(await git.isAncestor(tip, commit)))) return false;
  const checkout = (await listCheckouts(git)).find((one) => one.branch === branch);
  if (checkout) return fastForward(git.at(checkout.path), commit);
  await setRef(git, `refs/heads/${branch}`, commit);
  return true;
}

/** A file that is the same already is left alone, so that git and the runs see no change. */
export function putFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    if (orElse(() => readFileSync(path, 'base64'), null) === content) continue;
    if (content === null) rmSync(path, { force: true });
    else writeDurably(path, Buffer.from(content, 'base64'));
  }
}

/** Returns the plan's path here. A plan from outside the checkout lies beside it, or with the one-off plans. */
export function putPlan(home: Home, { repo, plan, outside }: SiteParams<'putPlan'>): string {
  if (outside === null) return join(repo, plan);
  const name = oneOffName(plan);
  const path = name ? home.path(ONE_OFF_FOLDER, basename(dirname(repo)), `${name}.md`) : join(`${repo}.plans`, plan);
  putFiles('/', { [path]: outside });
  return path;
}
