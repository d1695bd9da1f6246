import type { LatestReview, ReviewView } from '../../client/views/index.ts';
import type { App } from '../app.ts';
import { VerdictDialog } from '../dialogs/verdict.ts';
import type { Offer } from '../offer.ts';
import { openStartQuestion } from './questions.ts';

/** On an instance, shows the verdict on its work as it is now, or has that reviewed. On a review, shows its verdict. */
export function review(app: App): Offer {
  const { instance, isInPlan, plan } = app.list;
  if (instance) return { act: () => app.holdKeys(() => showOrStart(app, instance.id)), hint: 'review' };
  const own = isInPlan && plan?.review;
  if (!own) return { why: 'Select an ad-hoc instance to review, or a review for its verdict.' };
  if (!own.verdict) return { why: 'The review has not ended.' };
  const show = async () => showVerdict(app, own, await app.client.latestReview(own.instance ?? own.name), plan.path);
  return { act: () => app.holdKeys(show), hint: 'verdict' };
}

async function showOrStart(app: App, id: string): Promise<void> {
  const latest = await app.client.latestReview(id);
  if (latest?.verdict && !latest.is_outdated) showVerdict(app, latest, latest, latest.plan);
  else await start(app, id);
}

async function start(app: App, name: string): Promise<void> {
  const { plan: path } = await app.client.startReview(name, { flags: { program: app.options.program || undefined } });
  await app.refresh();
  if (!openStartQuestion(app, { path })) app.list.goTo(app.latest({ path }));
}

/** An agent is sent its latest review's findings, so only that review offers to. */
function showVerdict(app: App, shown: ReviewView, latest: LatestReview | null, plan: string): void {
  const name = shown.instance ?? shown.name;
  const isLatest = latest?.plan === plan;
  const isOutdated = !isLatest || latest.is_outdated;
  const send = async () => app.say((await app.client.sendFindings(name)).message);
  app.open(VerdictDialog, {
    title: `Review of ${shown.name}${isOutdated ? ', as it was then' : ''}`,
    isOutdated,
    review: shown,
    send: isLatest && shown.verdict?.can_send ? send : null,
    reviewAgain: () => app.attempt(() => app.holdKeys(() => start(app, name))),
  });
}
