import { PageHead } from '../parts/page.tsx';
import { to } from '../router.ts';

export function TaskPage({ run, task }: { run: string; task: string }) {
  return <PageHead title={task} trail={[{ name: 'Run', href: to.run(run) }]} />;
}
