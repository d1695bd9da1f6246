import { PageHead } from '../parts/page.tsx';
import { to } from '../router.ts';

export function DeliveryPage({ run, delivery }: { run: string; delivery: string }) {
  return <PageHead title={delivery} trail={[{ name: 'Run', href: to.run(run) }]} />;
}
