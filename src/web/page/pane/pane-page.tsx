import { shortName } from '../../../text/short-name.ts';
import type { PanePlace } from '../../server/places.ts';
import type { Reading } from '../../server/routes.ts';
import { PageHead, Section } from '../parts/page.tsx';
import { Questions } from '../parts/question-card.tsx';
import { Text } from '../parts/text.tsx';
import { to } from '../router.ts';
import { useReading } from '../use-reading.ts';
import { Pane } from './pane.tsx';

export function PanePage({ pane, home }: { pane: PanePlace; home: Reading<'home'> | undefined }) {
  const instance = home?.instances.find(({ id }) => 'instance' in pane && id === pane.instance);
  const planner = home?.planners.find(({ id }) => 'planner' in pane && id === pane.planner);
  const questions = home?.questions.filter((question) => planner && question.planner === planner.id) ?? [];
  return (
    <>
      {'task' in pane && <TaskHead {...pane} />}
      {'instance' in pane && (
        <PageHead
          title={instance?.title ?? 'Instance'}
          facts={instance && factsOf(shortName(instance.repo), instance.branch, instance.detail ?? instance.status)}
        />
      )}
      {'planner' in pane && (
        <PageHead
          title={planner ? `Planner of ${shortName(planner.plan)}` : 'Planner'}
          facts={planner && factsOf(shortName(planner.repo), planner.plan, planner.activity)}
        />
      )}
      {questions.length > 0 && (
        <Section title="Question">
          <Questions questions={questions} />
        </Section>
      )}
      <Pane place={pane} />
    </>
  );
}

function TaskHead({ run, task: key }: { run: string; task: string }) {
  const { data } = useReading('task', { run, task: key });
  const trail = [
    { name: data ? shortName(data.run.path) : 'Run', href: to.run(run) },
    { name: `Task ${data?.task.address ?? ''}`, href: to.task(run, key) },
  ];
  const facts = data && factsOf(data.task.stage, data.task.doing);
  return <PageHead title={data?.task.title ?? 'Task'} trail={trail} facts={facts} />;
}

function factsOf(...facts: (string | null)[]) {
  return facts.map((fact) => fact && <Text key={fact}>{fact}</Text>);
}
