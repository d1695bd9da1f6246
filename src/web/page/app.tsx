import { BrowsersPage } from './access/browsers-page.tsx';
import { UnpairedPage } from './access/unpaired-page.tsx';
import { useConnection } from './connection.ts';
import { type Home, HomePage } from './home/home-page.tsx';
import { QuestionPage } from './home/question-page.tsx';
import { lazy } from './parts/lazy.tsx';
import { Message } from './parts/page.tsx';
import { type Route, useRoute } from './router.ts';
import { RunPage } from './run/run-page.tsx';
import { Shell } from './shell.tsx';
import { type Loaded, useReading } from './use-reading.ts';

const TaskPage = lazy(async () => (await import('./review/task-page.tsx')).TaskPage);
const DeliveryPage = lazy(async () => (await import('./review/delivery-page.tsx')).DeliveryPage);
const PanePage = lazy(async () => (await import('./pane/pane-page.tsx')).PanePage);

export function App() {
  const route = useRoute();
  const home = useReading('home');
  const isUnpaired = useConnection().state === 'unpaired';
  const questions = isUnpaired ? 0 : (home.data?.questions.length ?? 0);
  return (
    <Shell address={JSON.stringify(route)} page={route.page} questions={questions}>
      {isUnpaired ? <UnpairedPage isLinkUsed={route.page === 'used-link'} /> : pageAt(route, home)}
    </Shell>
  );
}

function pageAt(route: Route, home: Loaded<Home>) {
  switch (route.page) {
    case 'home':
      return <HomePage home={home} />;
    case 'run':
      return <RunPage run={route.run} />;
    case 'task':
      return <TaskPage run={route.run} task={route.task} />;
    case 'delivery':
      return <DeliveryPage run={route.run} delivery={route.delivery} />;
    case 'pane':
      return <PanePage pane={route.pane} home={home.data} />;
    case 'question':
      return <QuestionPage id={route.id} />;
    case 'browsers':
      return <BrowsersPage />;
    case 'used-link':
      return home.data && <Message title="This browser is paired already">It does not need that link.</Message>;
    case 'unknown':
      return <Message title="There is no such page">Its address may have been cut short.</Message>;
  }
}
