import { existsSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { inertLine } from '../../briefs/forge-text.ts';
import { pullRequestBody } from '../../briefs/pull-request/body.ts';
import { explainFailure, KliqueError } from '../../errors.ts';
import type { Forge, PullRequest } from '../../forges/forge.ts';
import { type Body, replacePart, withTemplate } from '../../forges/template.ts';
import { evidenceOf } from '../../store/evidence.ts';
import { listCommits, listSubjects } from '../../system/git/commits/log.ts';
import { listTree } from '../../system/git/trees/objects.ts';
import { count, shortId } from '../../text/words.ts';
import { hasLostParent, remotesOf, tasksOf, tasksToTellOf } from '../../workflow/delivery/deliveries.ts';
import type { JobResult } from '../../workflow/events.ts';
import { lacksCommit } from '../branches/lost-commit.ts';
import type { Op } from '../loop/op.ts';
import { forgeFolderOf, forgeOf, readPullRequest, wasWholeSection } from './forge.ts';
import { requireParentsPushed } from './parents.ts';
import { templateAt } from './pr-template.ts';
import { preparePush } from './push.ts';
import { readTrunk, standsOnMergedRun, type Trunk } from './remote.ts';
import { noteIdleCi, retarget, wasClosedWithItsBase } from './retarget.ts';
import { findMergedParents, targetOf } from './stack.ts';
import { requireGreen, resultIfMoved, settledTip } from './tip.ts';

/** Checks, pushes, and opens or updates the pull request. Each part first looks whether it has been done. */
export async function publish(op: Op): Promise<JobResult> {
  const { run, delivery } = op;
  const remote = remotesOf(run)?.push;
  if (!remote) throw new KliqueError('There is no remote to push to.', 'Add one, then use klique run.', 1);
  const tip = await settledTip(op);
  const moved = await resultIfMoved(op, tip);
  if (moved) return moved;
  const known = await readPullRequest(op, delivery);
  if (known?.state === 'merged') return { kind: 'merged', ids: [delivery.id] };
  const trunk = await readTrunk(op);
  const base = targetOf(run, delivery.stacked_on, trunk);
  // When the one below is merged, the forge may close this one or give it another base.
  const mayHaveLostParent = delivery.pr === null || (known && (known.state === 'closed' || known.base !== base));
  const { merged = [] } = mayHaveLostParent && delivery.stacked_on.length > 0 ? await findMergedParents(op) : {};
  if (merged.length > 0) return { kind: 'merged', ids: merged };

  if (known?.state !== 'closed' && standsOnMergedRun(op, trunk)) return { kind: 'outdated', ids: [delivery.id] };
  if (delivery.pr === null) await requireParentsPushed(op, remote);
  const replaced = known?.state === 'closed' ? known : null;
  if (replaced && !(await wasClosedWithItsBase(op, replaced))) throw closed(replaced);
  if (replaced && hasLostParent(run, delivery)) return { kind: 'outdated', ids: [delivery.id] };
  const verified = await requireGreen(op, tip, 'a push');
  const ready = await preparePush(op, remote, tip, trunk);
  if (ready.kind !== 'ready') return ready;
  // CI that is limited to some bases goes by the base at the time of the push.
  const isRetargeted = known?.state === 'open' && (await retarget(op, await forgeOf(op, delivery), known, base));
  if (ready.push) await ready.push();
  else if (isRetargeted) noteIdleCi(op, base);

  const evidence = (task: (typeof run.tasks)[number]) => evidenceOf(op.home, run, task);
  const isPlanCommitted = !isAbsolute(run.name) && (await listTree(op.worktree.checkout, tip, [run.name])).length > 0;
  const privateFolders = [op.home.folder, homedir()];
  const { plan } = op.source();
  const body = pullRequestBody({ run, delivery, plan, isPlanCommitted, evidence, verified, privateFolders });
  return explainFailure(`${delivery.branch} is pushed to ${remote}, but its pull request is not ready.`, async () => {
    const forge = await forgeOf(op, delivery, replaced);
    const pr = delivery.pr && !replaced ? known : await findOrOpen(op, forge, { tip, base, body, trunk, replaced });
    if (pr?.state === 'merged') return { kind: 'merged', ids: [delivery.id] };
    if (pr && pr !== known) await retarget(op, forge, pr, base);
    const hasNewText = pr !== null && (await updateBody(forge, pr, body));
    if (delivery.pr && !hasNewText) await warnOfMissingAlerts(op, tip);
    return {
      kind: 'published',
      pr: { number: pr?.number ?? delivery.pr?.number ?? null, url: pr?.url ?? delivery.pr?.url ?? null },
      verified,
      hasOldText: !hasNewText && !replaced,
    };
  });
}

interface Wanted {
  tip: string;
  base: string;
  body: Body;
  trunk: Trunk;
  /** The pull request that the forge closed, and that the new one is to follow. */
  replaced: PullRequest | null;
}

async function findOrOpen(op: Op, forge: Forge, { tip, base, body, trunk, replaced }: Wanted) {
  const { run, delivery } = op;
  const { branch } = delivery;
  const found = await forge.api?.find(branch);
  const earlier = replaced && found?.number === replaced.number ? null : found;
  // It was opened just before a crash, and someone has dealt with it since.
  if (earlier?.state === 'closed' && earlier.headCommit === tip) throw closed(earlier);
  if (earlier?.state === 'open' || earlier?.headCommit === tip) return earlier;
  // The forge could not be asked when the section began.
  if (earlier && wasWholeSection(run, delivery, earlier)) {
    op.note(`${branch} gets no second pull request. Its section was built before, and merged as ${earlier.url}`);
    return earlier;
  }
  if (!forge.api && delivery.pushed === tip) warnOnce(op);
  if (forge.api && base === trunk.name && !trunk.isOnRemote) {
    const remote = remotesOf(run)?.pr;
    throw new KliqueError(
      `Its base, ${base}, is not on ${remote}.`,
      `Push that, then retry: git push ${remote} ${base}`,
      1,
    );
  }
  const text = withTemplate(body, await templateAt(op.worktree.checkout, trunk.commit));
  return forge.open({
    title: inertLine(await titleOf(op)),
    body: text,
    head: branch,
    base,
    draft: run.flags.draft ?? false,
  });
}

/** That of a `klique do` is its commit's subject, which is in the style of the log, since a squash merge puts it there. */
async function titleOf({ run, delivery, worktree }: Op): Promise<string> {
  const commit = run.asked && tasksOf(run, delivery)[0]?.commit;
  const [subject] = commit ? await listSubjects(worktree.checkout, { tip: commit, not: [`${commit}^`] }) : [];
  return subject ?? delivery.title;
}

/** Returns whether the pull request now has this body. */
async function updateBody({ api }: Forge, pr: PullRequest, body: Body): Promise<boolean> {
  const replaced = replacePart(pr.body, body);
  if (pr.number !== null && replaced && replaced.trim() !== pr.body.trim())
    await api?.edit(pr.number, { body: replaced });
  return Boolean(api && pr.number !== null && replaced);
}

async function warnOfMissingAlerts({ run, delivery, worktree, warn }: Op, tip: string): Promise<void> {
  const { pushed } = delivery;
  if (!pushed || (await lacksCommit(worktree.checkout, pushed))) return;
  const commits = await listCommits(worktree.checkout, { tip, not: [pushed] });
  const alerts = [
    ...tasksToTellOf(run, delivery).flatMap(({ commit, alerts }) => (commit && commits.includes(commit) ? alerts : [])),
    // A branch's alert names its commit.
    ...delivery.alerts.filter(({ text }) => commits.some((commit) => text.includes(shortId(commit)))),
  ];
  if (alerts.length === 0) return;
  warn(
    `klique cannot edit the pull request's text, so that lacks ${count(alerts.length, 'alert')} of the new commits. Tell its reviewers what klique summary shows.`,
  );
}

/** The finished branch came from another clone, and a command cannot be asked whether that one opened a pull request. */
function warnOnce(op: Op): void {
  const flag = join(forgeFolderOf(op, op.delivery), 'warned');
  if (existsSync(flag)) return;
  writeFileSync(flag, '');
  const otherwise = op.delivery.section === null ? 'stop' : 'set its status in tasks.json to "completed"';
  throw new KliqueError(
    'The branch had been pushed before this run, so it may have a pull request already.',
    `Look on the forge. If it has, ${otherwise}. If not, retry, and pr_command opens one.`,
    1,
  );
}

function closed({ url }: PullRequest): KliqueError {
  return new KliqueError(
    `Its pull request was closed without a merge: ${url}`,
    'Reopen it, or open another from the same branch, then retry.',
    1,
  );
}
