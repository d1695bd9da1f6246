import { text } from 'node:stream/consumers';
import { writeEvent } from '../../api/agent.ts';

/** Files the hook event on standard input. It prints nothing, since an agent CLI would act on that. */
export async function hook(): Promise<void> {
  writeEvent(await text(process.stdin));
}
