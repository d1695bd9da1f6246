import { useEffect, useState } from 'preact/hooks';
import { shortName } from '../../../text/short-name.ts';
import type { Reading } from '../../server/routes.ts';
import { Alerts } from '../parts/alerts.tsx';
import { Badge } from '../parts/badge.tsx';
import { Loading } from '../parts/loading.tsx';
import { PageHead } from '../parts/page.tsx';
import { Text } from '../parts/text.tsx';
import { go, to } from '../router.ts';
import { useReading } from '../use-reading.ts';
import { turnOf } from './approval-order.ts';
import { Checks } from './checks.tsx';
import { useKey } from './keys.tsx';
import { Listed } from './listed.tsx';
import { Review } from './review.tsx';
import { Summary, TextAndHistory } from './task-story.tsx';
import { type HeldChange, useChange } from './use-change.ts';

/** A check's output makes no event. */
const LIVE_CHECK_MS = 1000;

type Page = Reading<'task'>;

export function TaskPage({ run, task }: { run: string; task: string }) {
  const [isChecking, setChecking] = useState(false);
  const reading = useReading('task', { run, task }, isChecking ? LIVE_CHECK_MS : 0);
  const { data } = reading;
  useEffect(() => setChecking(Boolean(data?.task.checking || data?.live_check)), [data]);
  const change = useChange({ run, task }, data);
  return <Loading of={reading}>{(page) => <Task page={page} change={change} />}</Loading>;
}

function Task({ page, change }: { page: Page; change: HeldChange }) {
  const { run, task, questions } = page;
  const turn = turnOf(run.id, task.key, page.at_gate);
  const onApproved = (choice: string) =>
    turn && go(turn.next && choice === 'yes' ? to.task(run.id, turn.next) : to.run(run.id));
  const reviews = page.findings.map((review) => ({
    ...review,
    verdict: review.approved ? ('approved' as const) : ('findings' as const),
    isOlder: review.tree !== page.tree && !review.is_of_commit,
  }));
  return (
    <>
      <Head {...page} />
      <Alerts alerts={task.alerts} />
      <Listed title="Overrides" items={task.overrides} tone="warn" />
      <Review
        {...{ change, questions, reviews, onApproved }}
        place={{ run: run.id, task: task.key }}
        hadRound={page.last_round !== null}
        whyNone={whyNone(page)}
        effect={effectOf(page)}
        alsoApproved={(choice) => (choice === 'auto' ? page.at_gate.filter((key) => key !== task.key) : [])}
        position={turn?.label}
        before={
          <>
            <Summary {...page} />
            <Checks
              checks={page.checks}
              live={page.live_check}
              none="This task has no checks, so nothing has tested it."
            />
          </>
        }
        after={<Listed title="For you to verify" items={task.unverified} />}
        background={<TextAndHistory {...page} />}
      />
    </>
  );
}

function Head({ run, task, questions, previous, next, delivery_state: delivery }: Page) {
  useKey('p', () => previous && go(to.task(run.id, previous)));
  useKey('n', () => next && go(to.task(run.id, next)));
  const tone = questions.length > 0 ? 'warn' : task.under_way ? 'busy' : task.commit ? 'good' : 'plain';
  const facts = (
    <>
      <Badge tone={tone}>{task.stage}</Badge>
      {[task.group, task.doing].map((fact) => fact && <Text>{fact}</Text>)}
      {task.agent && <a href={to.pane({ run: run.id, task: task.key })}>Agent's pane</a>}
      {delivery && <a href={to.delivery(run.id, task.delivery)}>Whole branch</a>}
    </>
  );
  const link = (key: string | null, words: string) =>
    key && (
      <a class="button" href={to.task(run.id, key)} aria-label={`${words} task`}>
        {words}
      </a>
    );
  return (
    <PageHead
      title={`Task ${task.address}: ${task.title}`}
      trail={[{ name: shortName(run.path), href: to.run(run.id) }]}
      facts={facts}
    >
      {(previous || next) && [link(previous, 'Previous'), link(next, 'Next')]}
    </PageHead>
  );
}

function whyNone({ task }: Page): string {
  if (task.skipped) return 'The task was skipped. klique recover lists the work that was saved.';
  return task.phase === 'planned' && !task.awaits_approval ? 'The task has not begun.' : '';
}

function effectOf({ task, delivery_state: delivery }: Page): string | null {
  if (delivery === null || (delivery === 'merged' && !task.under_way && !task.awaits_approval)) return null;
  if (task.under_way) return 'The task goes back to its implementer for one fix round, and is checked again.';
  if (task.awaits_approval) return 'The task is reopened for one fix round, and the tasks after it are replayed.';
  return task.commit && 'The task is committed, so one new task on its branch makes these changes.';
}
