import { useEffect } from 'preact/hooks';
import { Loading, Skeleton } from '../parts/loading.tsx';
import { Message } from '../parts/page.tsx';
import { go, to } from '../router.ts';
import { useReading } from '../use-reading.ts';

/** Where a notification's link ends: it leads on to the page at which the question is answered. */
export function QuestionPage({ id }: { id: string }) {
  const home = useReading('home');
  const question = home.data?.questions.find((open) => open.id === id);
  // The page of a run whose checkout is gone says so.
  const asker = home.data?.runs.find(({ question_ids: ids }) => ids.includes(id));
  const href = question ? to.answer(question) : asker && to.run(asker.id);
  useEffect(() => {
    if (href) go(href, { replace: true });
  }, [href]);
  const closed = <Message title="That question is closed">It was answered, or the run no longer asks it.</Message>;
  return <Loading of={home}>{() => (href ? <Skeleton /> : closed)}</Loading>;
}
