import { useRef, useState } from 'preact/hooks';
import type { Action } from '../server/actions.ts';
import { refresh } from './connection.ts';
import { confirm } from './parts/confirm.tsx';
import { announce } from './parts/news.tsx';
import { asRefusal, Refusal, send } from './server.ts';

const LENDING = {
  title: 'Lend this run an environment?',
  text: 'The run has lost the environment that it was started in, as it does when the engine restarts. Its agents and checks can use that of the shell which started klique web, with any keys that are set there.',
  verb: 'Lend it',
};

/**
 * Sends one request at a time. `act` and `attempt` resolve to whether it was done. Show `refusal` beside the button,
 * with `<Failure>`. `news` is announced when the server has nothing to say itself.
 */
export function useAction() {
  const [state, setState] = useState<{ isBusy: boolean; refusal: Refusal | null }>({ isBusy: false, refusal: null });
  // The state is a frame behind a double tap.
  const isOut = useRef(false);
  async function attempt(request: () => Promise<unknown>): Promise<boolean> {
    if (isOut.current) return false;
    isOut.current = true;
    setState({ isBusy: true, refusal: null });
    const refusal = await request().then(() => null, asRefusal);
    isOut.current = false;
    setState({ isBusy: false, refusal });
    refresh();
    return refusal === null;
  }
  const act = (action: Action, news = '') =>
    attempt(async () => announce((await sendOrLend(action)).news.join(' ') || news));
  return { ...state, act, attempt };
}

async function sendOrLend(action: Action) {
  try {
    return await send(action);
  } catch (error) {
    const canLend = error instanceof Refusal && error.canLend;
    if (!canLend || action.kind === 'answer' || action.kind === 'key' || !(await confirm(LENDING))) throw error;
    return send({ ...action, lend: true });
  }
}
