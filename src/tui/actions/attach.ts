import { prepareToAttach } from '../../api/panes.ts';
import type { Subject } from '../../api/subject.ts';
import type { App } from '../app.ts';

export async function attach(app: App, subject: Subject): Promise<void> {
  const enter = await prepareToAttach(subject);
  app.message = null;
  await app.lendTerminal(enter);
}
