import type { PlannerView } from '../../client/views/index.ts';
import { wrap } from '../frame.ts';
import type { PlannerSelection } from '../selection.ts';
import { bold, hasColour, waiting } from '../theme.ts';
import { colouredLines, SCROLLBACK_LINES } from './agent.ts';
import type { Content, Size } from './tab.ts';

const REFRESH_MS = 300;
const NEXT_STEPS: Partial<Record<PlannerView['state'], string>> = {
  asking: 'Enter opens its question.',
  written: 'Enter shows the plan.',
};

/** A planner has no change or commits. So there is its screen, while it has one, and otherwise how it stands and what it was asked. */
export async function loadPlanner(
  { client, planner }: PlannerSelection,
  size: Size,
  wantsScreen: boolean,
  wantsHistory: boolean,
): Promise<Content> {
  const options = { hasColour, scrollback: wantsHistory ? SCROLLBACK_LINES : size.height, fitTo: size };
  const screen = wantsScreen && hasAgent(planner) && (await client.plannerScreen(planner.id, options));
  if (screen) return { lines: colouredLines(screen), isLive: true, hasMoreAbove: !wantsHistory };
  const { plan, activity, state, request, from, question } = planner;
  const { width } = size;
  const blocks = [
    wrap(`The planner of ${plan} ${activity}. ${NEXT_STEPS[state] ?? ''}`, width, bold),
    question && wrap(question.text.replace(/^.*\n*/, ''), width, waiting),
    request && wrap(`You asked: ${request}`, width),
    from && wrap(`It plans from ${from}.`, width),
  ];
  return { lines: blocks.flatMap((block) => (block ? [...block, ''] : [])) };
}

export function plannerRefreshMs({ planner }: PlannerSelection): number | null {
  return hasAgent(planner) ? REFRESH_MS : null;
}

function hasAgent({ state }: PlannerView): boolean {
  return state === 'working' || state === 'dialog';
}
