import { lazy } from './parts/lazy.tsx';
import { Loading } from './parts/loading.tsx';
import { Section } from './parts/page.tsx';
import { Questions } from './parts/question-card.tsx';
import { useRoute } from './router.ts';
import { Shell } from './shell.tsx';
import { useReading } from './use-reading.ts';

const TaskPage = lazy(async () => (await import('./review/task-page.tsx')).TaskPage);
const DeliveryPage = lazy(async () => (await import('./review/delivery-page.tsx')).DeliveryPage);

export function App() {
  const route = useRoute();
  const home = useReading('home');
  return (
    <Shell address={JSON.stringify(route)} page={route.page} questions={home.data?.questions.length ?? 0}>
      {route.page === 'task' && <TaskPage run={route.run} task={route.task} />}
      {route.page === 'delivery' && <DeliveryPage run={route.run} delivery={route.delivery} />}
      {route.page === 'home' && (
        <Section title="Needs you">
          <h1 class="unseen">Home</h1>
          <Loading of={home}>{({ questions }) => <Questions questions={questions} />}</Loading>
        </Section>
      )}
    </Shell>
  );
}
