import { shortName } from '../../../text/short-name.ts';
import type { Reading } from '../../server/routes.ts';
import { Alerts } from '../parts/alerts.tsx';
import { Badge } from '../parts/badge.tsx';
import { Loading } from '../parts/loading.tsx';
import { PageHead, Section } from '../parts/page.tsx';
import { OuterLink, Text } from '../parts/text.tsx';
import { to } from '../router.ts';
import { useReading } from '../use-reading.ts';
import { Checks } from './checks.tsx';
import { Path } from './diff/revealed.tsx';
import { Listed } from './listed.tsx';
import { Review } from './review.tsx';
import { type HeldChange, useChange } from './use-change.ts';

/** A longer list of tasks starts folded, so that the change is near. */
const MAX_OPEN_TASKS = 8;

type Page = Reading<'delivery'>;

export function DeliveryPage({ run, delivery }: { run: string; delivery: string }) {
  const reading = useReading('delivery', { run, delivery });
  const change = useChange({ run, delivery }, reading.data);
  return <Loading of={reading}>{(page) => <Delivery page={page} change={change} />}</Loading>;
}

function Delivery({ page, change }: { page: Page; change: HeldChange }) {
  const { run, delivery, tasks, questions, final_review: review } = page;
  const ofTasks = (kind: 'overrides' | 'unverified') =>
    tasks.flatMap((task) => task[kind].map((text) => `Task ${task.address}: ${text}`));
  const state = delivery.pr_state ?? delivery.state.replace('_', ' ');
  const facts = (
    <>
      <Badge tone={state === 'merged' ? 'good' : 'plain'}>{state}</Badge>
      <span>
        <Path path={delivery.branch} /> into <Path path={delivery.base} />
      </span>
      {delivery.pr_url && <OuterLink url={delivery.pr_url}>Pull request</OuterLink>}
      {delivery.activity && <Text>{delivery.activity}</Text>}
    </>
  );
  const takesFix = page.tree !== null && delivery.state !== 'merged';
  return (
    <>
      <PageHead title={delivery.title} trail={[{ name: shortName(run.path), href: to.run(run.id) }]} facts={facts} />
      <Alerts alerts={page.alerts} run={run.id} />
      <Listed title="Overrides" items={ofTasks('overrides')} tone="warn" />
      <Review
        {...{ change, questions }}
        place={{ run: run.id, delivery: delivery.id }}
        reviews={review ? [{ ...review, by: 'final reviewer', isOlder: review.is_older }] : []}
        whyNone="No task has been committed to this branch."
        effect={takesFix ? 'One new task on this branch makes these changes.' : null}
        alsoApproved={() => tasks.map(({ key }) => key)}
        before={
          <>
            <Tasks {...page} />
            <Checks
              checks={page.checks}
              none="No check has run on the whole branch as it is now. Each task's page has its own."
            />
          </>
        }
        after={<Listed title="For you to verify" items={ofTasks('unverified')} />}
      />
    </>
  );
}

function Tasks({ run, tasks }: Page) {
  const rows = (
    <ul class="card rows built">
      {tasks.map(({ key, address, title, stage, commit, question, has_no_checks: hasNoChecks }) => (
        <li key={key}>
          <a href={to.task(run.id, key)}>
            <Text>{`Task ${address}: ${title}`}</Text>
          </a>
          {hasNoChecks && <Badge tone="warn">no checks</Badge>}
          <Badge tone={question ? 'warn' : commit ? 'good' : 'plain'}>{stage}</Badge>
        </li>
      ))}
    </ul>
  );
  return (
    <Section title="Tasks" count={tasks.length}>
      {tasks.length <= MAX_OPEN_TASKS ? (
        rows
      ) : (
        <details>
          <summary>{tasks.filter(({ commit }) => commit).length} committed</summary>
          {rows}
        </details>
      )}
    </Section>
  );
}
