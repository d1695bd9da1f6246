import { useState } from 'preact/hooks';
import { shortName } from '../../../text/short-name.ts';
import type { Reading } from '../../server/routes.ts';
import { Alerts } from '../parts/alerts.tsx';
import { Failure, Loading } from '../parts/loading.tsx';
import { PageHead, Section } from '../parts/page.tsx';
import { RunState } from '../parts/run-state.tsx';
import { Text } from '../parts/text.tsx';
import { Waiting } from '../parts/waiting.tsx';
import { useAction } from '../use-action.ts';
import { type Loaded, useReading } from '../use-reading.ts';
import { Controls } from './controls.tsx';
import { Deliveries } from './deliveries.tsx';
import { Tiles, Timeline } from './figures.tsx';
import { Graph } from './graph.tsx';
import { TaskList } from './task-list.tsx';

/** The time that a run has taken grows with no event. */
const FIGURES_MS = 30_000;
const VIEWS = ['List', 'Graph', 'Timeline'] as const;

interface Props {
  run: Reading<'run'>;
  figures: Loaded<Reading<'figures'>>;
}

export function RunPage({ run: id }: { run: string }) {
  const run = useReading('run', { run: id });
  const figures = useReading('figures', { run: id }, FIGURES_MS);
  return <Loading of={run}>{(data) => <Run run={data} figures={figures} />}</Loading>;
}

function Run({ run, figures }: Props) {
  const action = useAction();
  const { questions } = run;
  const facts = (
    <>
      <RunState run={run} isAsking={questions.length > 0} />
      <Text>{shortName(run.repo)}</Text>
      <Text>{run.path}</Text>
    </>
  );
  return (
    <>
      <PageHead title={shortName(run.path)} facts={facts}>
        <Controls run={run} action={action} />
      </PageHead>
      <Failure refusal={action.refusal} />
      <div class="card verdict">
        <p>
          <Text>{figures.data?.verdict.text ?? run.progress}</Text>
        </p>
        <Tiles figures={figures} />
      </div>
      {questions.length > 0 && (
        <Section title="Questions" count={questions.length}>
          <Waiting questions={questions} />
        </Section>
      )}
      <Alerts alerts={run.alerts} run={run.id} />
      <Sentences title="Concerns" all={figures.data?.concerns ?? []} />
      <Deliveries run={run} states={figures.data?.states} />
      <Tasks run={run} figures={figures} />
      <Sentences title="Your notes" all={run.notes} />
    </>
  );
}

function Tasks({ run, figures }: Props) {
  const [shown, show] = useState<(typeof VIEWS)[number]>('List');
  const views = (
    <fieldset class="switch" aria-label="Show the tasks as">
      {VIEWS.map((view) => (
        <button key={view} type="button" aria-pressed={view === shown} onClick={() => show(view)}>
          {view}
        </button>
      ))}
    </fieldset>
  );
  return (
    <Section title="Tasks" count={run.total} aside={views}>
      {shown === 'List' && <TaskList run={run} />}
      {shown === 'Graph' && <Graph run={run} />}
      {shown === 'Timeline' && <Loading of={figures}>{({ timeline }) => <Timeline markup={timeline} />}</Loading>}
    </Section>
  );
}

function Sentences({ title, all }: { title: string; all: readonly string[] }) {
  if (all.length === 0) return null;
  return (
    <Section title={title} count={all.length}>
      <ul class="card rows">
        {all.map((text) => (
          <li key={text}>
            <Text>{text}</Text>
          </li>
        ))}
      </ul>
    </Section>
  );
}
