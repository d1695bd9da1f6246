import { groupBy } from '../../../lists.ts';
import { shortName } from '../../../text/short-name.ts';
import { count } from '../../../text/words.ts';
import type { Question } from '../../server/pages.ts';
import type { Reading } from '../../server/routes.ts';
import { useConnection } from '../connection.ts';
import { Button } from '../parts/button.tsx';
import { Empty } from '../parts/loading.tsx';
import { Section } from '../parts/page.tsx';
import { Text } from '../parts/text.tsx';
import { Waiting } from '../parts/waiting.tsx';
import { to } from '../router.ts';
import { useDraft } from '../use-draft.ts';
import { InstanceRow, PlannerRow, Row } from './rows.tsx';

type Home = Reading<'home'>;
type Run = Home['runs'][number];

export function NeedsYou({ questions, runs, planners, instances }: Home) {
  const { engine } = useConnection();
  const [dismissed, setDismissed] = useDraft('dismissed runs');
  const isEnded = (run: Run) => isBuilt(run) || run.mode === 'stopped' || run.is_lost;
  // A run that moves on and ends again is news again.
  const markOf = ({ id, mode, done, spent, is_lost: isLost }: Run) =>
    `${id}:${isLost ? 'lost' : mode}:${done}:${spent.ms}`;
  const marks = dismissed.split(' ');
  const dismiss = (run: Run) =>
    setDismissed([...runs.map(markOf).filter((mark) => marks.includes(mark)), markOf(run)].join(' '));
  const rows = [
    ...instances.flatMap((one) => (one.status === 'needs you' ? <InstanceRow key={one.id} instance={one} /> : [])),
    ...planners.flatMap((one) => (one.state === 'dialog' ? <PlannerRow key={one.id} planner={one} /> : [])),
    ...runs.flatMap((run) => {
      const why = troubleOf(run, engine === 'lost' || engine === 'stopped');
      if (!why || marks.includes(markOf(run))) return [];
      const end = isEnded(run) && (
        <Button look="quiet" label={`Dismiss ${shortName(run.path)}`} onPress={() => dismiss(run)}>
          Dismiss
        </Button>
      );
      return (
        <Row key={run.id} name={shortName(run.path)} repo={run.repo} href={to.run(run.id)} end={end}>
          <Text>{why}</Text>
        </Row>
      );
    }),
  ];
  const byAsker = groupBy(questions, ({ run, planner }) => run ?? planner ?? '');
  const total = questions.length + rows.length;
  return (
    <Section title="Needs you" count={total}>
      {[...byAsker].map(([asker, own]) => (
        <Waiting key={asker} questions={own} place={<Place {...own[0]} />} />
      ))}
      {rows.length > 0 && <ul class="card rows question-like">{rows}</ul>}
      {total === 0 && <Empty title="Nothing needs you">A question shows here as soon as it is asked.</Empty>}
    </Section>
  );
}

function Place({ repo, plan, run, planner = '' }: Question) {
  return (
    <span>
      <a href={run ? to.run(run) : to.pane({ planner })}>
        <Text>{shortName(plan)}</Text>
      </a>{' '}
      in <Text>{shortName(repo)}</Text>
    </span>
  );
}

/** A run that watches its pull requests has not finished, and its alerts matter most before the merge. */
function isBuilt({ mode, only_watching: isOnlyWatching }: Run): boolean {
  return mode === 'finished' || isOnlyWatching;
}

/** Why a run wants a look, though it asks nothing. */
function troubleOf(run: Run, isEngineDown: boolean): string | null {
  const { mode, queued, skipped, alerts, overridden, passed } = run;
  if (run.is_lost) return 'Its checkout was moved or deleted, so it cannot go on.';
  if (queued?.is_held) return `It ${queued.text}.`;
  if (mode === 'paused' || mode === 'stopped') return `It is ${mode} until you resume it.`;
  if (mode !== 'finished' && isEngineDown) return 'It stands still while the engine is down.';
  if (!isBuilt(run)) return null;
  if (passed === false) return 'The review did not pass.';
  const marks = [
    skipped > 0 && count(skipped, 'skipped task'),
    alerts > 0 && count(alerts, 'alert'),
    overridden > 0 && count(overridden, 'overridden task'),
  ].filter(Boolean);
  return marks.length > 0
    ? `It ${mode === 'finished' ? 'has finished' : 'is built,'} with ${marks.join(' and ')}.`
    : null;
}
