import { findSecrets } from '../../secrets/find.ts';
import type { Known } from '../../secrets/scan.ts';
import { listCommits, type Range, readCommit } from '../../system/git/commits/log.ts';
import { changedPaths, changesBetween } from '../../system/git/diff/diff.ts';
import type { Git } from '../../system/git/git.ts';
import { emptyTree } from '../../system/git/trees/objects.ts';
import { shortId } from '../../text/words.ts';
import type { JobResult } from '../../workflow/events.ts';
import type { Alert } from '../../workflow/state.ts';
import { levelOf } from '../../workflow/task/alerts.ts';
import type { RunWorktree } from '../loop/op.ts';
import { goneFrom, newSecrets, type Secret } from '../secrets/in-trees.ts';
import { localSecrets } from '../secrets/local-secrets.ts';
import { fingerprint, secretSigns } from '../secrets/secret-signs.ts';

/** A question lists no more. Any others are asked about once these are settled. */
const MAX_ALERTS = 20;

export function isGuarded({ run }: RunWorktree): boolean {
  return levelOf(run.settings.alerts, 'secret') !== 'off';
}

/** Scans each commit that would be published. Returns the result to give if the person has to be asked first. */
export async function resultIfSecrets(op: RunWorktree, range: Range): Promise<JobResult | null> {
  const alerts = await secretsInCommits(op, range, settledIds(op));
  return alerts.length > 0 ? { kind: 'secrets_found', alerts } : null;
}

/** Leaves out the alerts whose ids are `settled`. */
export async function secretsInCommits(op: RunWorktree, range: Range, settled: ReadonlySet<string>): Promise<Alert[]> {
  if (!isGuarded(op)) return [];
  const git = op.worktree.checkout;
  const known = await localSecrets(op.worktree);
  const alerts: Alert[] = [];
  for (const commit of await listCommits(git, range)) {
    op.worktree.abort.throwIfAborted();
    if (alerts.length >= MAX_ALERTS) break;
    const { inFiles, inMessage } = await secretsOf(git, commit, known);
    const gone = new Set(await goneFrom(git, range.tip, commit, inFiles));
    for (const { sign, secrets } of [...secretSigns(inFiles), ...secretSigns(inMessage)]) {
      const isGone = secrets.some((secret) => gone.has(secret));
      // Whoever took it out did not want it published, whatever was said of it before.
      const id = isGone ? fingerprint(`gone ${sign.id}`) : sign.id;
      if (settled.has(id)) continue;
      const fate = isGone ? ' A later commit takes it out, but the history would still show it.' : '';
      const text = `In commit ${shortId(commit)}, ${sign.text}${fate}`;
      alerts.push({ kind: 'secret', level: 'stop', path: sign.path, text, id, reason: null, is_accepted: false });
    }
  }
  return alerts;
}

/** The alerts that the person has accepted, or that were let through by their level. */
function settledIds({ run }: RunWorktree): Set<string> {
  return new Set([
    ...run.deliveries.flatMap((delivery) => delivery.accepted_secrets),
    ...run.tasks.flatMap(({ alert_memory: memory }) => memory?.accepted ?? []),
    ...run.tasks.flatMap(({ alerts }) =>
      alerts.flatMap((one) => (one.is_accepted || one.level !== 'stop' ? one.id : [])),
    ),
  ]);
}

/** A merge adds only what none of its parents has. */
async function secretsOf(
  git: Git,
  commit: string,
  known: readonly Known[],
): Promise<{ inFiles: Secret[]; inMessage: Secret[] }> {
  const { parents = '', message = '' } = (await readCommit(git, commit)) ?? {};
  const [first = await emptyTree(git), ...others] = parents.split(' ').filter(Boolean);
  let changes = await changesBetween(git, first, commit);
  for (const other of others) {
    const differing = await changedPaths(git, other, commit);
    changes = changes.filter(({ path }) => differing.has(path));
  }
  const places = [{ path: 'the message', line: 0 }];
  return {
    inFiles: (await newSecrets(git, [first, ...others], changes, known)).added,
    inMessage: findSecrets(message).map(({ kind, value }) => ({ kind, value, places })),
  };
}
