import type { Reading } from '../../server/routes.ts';
import { Empty, Loading } from '../parts/loading.tsx';
import { Section } from '../parts/page.tsx';
import type { Loaded } from '../use-reading.ts';
import { NeedsYou } from './needs-you.tsx';
import { InstanceRow, PlannerRow, RunRow } from './rows.tsx';

export type Home = Reading<'home'>;

export function HomePage({ home }: { home: Loaded<Home> }) {
  return <Loading of={home}>{(all) => <Overview {...all} />}</Loading>;
}

function Overview(home: Home) {
  const { planners, instances, questions } = home;
  const runs = home.runs.filter(({ is_lost: isLost }) => !isLost);
  if (home.runs.length + planners.length + instances.length === 0)
    return (
      <Empty title="Nothing has run yet">
        <p>
          Start a plan with <code>klique run</code> in any repository, and it shows here.
        </p>
      </Empty>
    );
  const asking = new Set(questions.map(({ run }) => run));
  const rowsOf = (some: Home['runs']) =>
    some.map((run) => <RunRow key={run.id} run={run} isAsking={asking.has(run.id)} />);
  const queue = runs
    .filter(({ mode }) => mode === 'queued')
    .sort((one, other) => (one.queued?.position ?? 0) - (other.queued?.position ?? 0));
  const lists = {
    Runs: rowsOf(runs.filter(({ mode }) => mode !== 'queued' && mode !== 'finished')),
    Queue: rowsOf(queue),
    Planners: planners.map((planner) => <PlannerRow key={planner.id} planner={planner} />),
    Instances: instances.map((instance) => <InstanceRow key={instance.id} instance={instance} />),
    Finished: rowsOf(runs.filter(({ mode }) => mode === 'finished')),
  };
  return (
    <div class="columns">
      <NeedsYou {...home} />
      <div class="stack">
        {Object.entries(lists).map(
          ([title, rows]) =>
            rows.length > 0 && (
              <Section key={title} title={title} count={rows.length}>
                <ul class="card rows">{rows}</ul>
              </Section>
            ),
        )}
      </div>
    </div>
  );
}
