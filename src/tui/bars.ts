import { basename } from 'node:path';
import { gainLabel, watchTroubleText } from '../client/views/index.ts';
import { oneLine } from '../text/printable.ts';
import { count } from '../text/words.ts';
import type { App } from './app.ts';
import { BINDINGS, labelOf } from './bindings.ts';
import { fit, spread } from './frame.ts';
import { progressStyle } from './list-view.ts';
import { shortPlanName } from './rows.ts';
import { visibleWidth } from './terminal-library.ts';
import { accent, bad, badge, bold, dim, waiting } from './theme.ts';

const ENGINE_STATES = {
  up: '',
  unknown: '',
  lost: 'the engine is restarting',
  stopped: 'the engine is stopped; any action starts it',
  replaced: 'another version runs the engine',
};

export function renderHeader(app: App, width: number): string {
  const { repo, engine, problem, isAnythingRunning, questionsElsewhere } = app.view;
  const { plan, hasSeveralPlans } = app.list;
  const waitingCount = app.waitingIds.length;
  const trouble = problem ?? plan?.problem ?? (engine === 'stopped' && !isAnythingRunning ? '' : ENGINE_STATES[engine]);
  const progress = plan && progressStyle(plan)(plan.progress);
  const busy = plan?.deliveries.find(({ activity }) => activity);
  const doing = busy && dim(oneLine(`${busy.label}: ${busy.activity}`));
  const gain = plan && gainLabel(plan.gain);
  const state = trouble ? [bad(oneLine(trouble))] : [progress, gain && dim(gain)];
  const heldUp = plan?.watch?.watch_trouble && waiting(oneLine(watchTroubleText(plan.watch.watch_trouble)));
  const name = plan && (hasSeveralPlans || plan.far) && oneLine(shortPlanName(plan));
  const parts = [accent('klique'), bold(oneLine(basename(repo))), name, ...state, doing, heldUp];
  const questions = waitingCount > 0 ? `${badge(` ${count(waitingCount, 'question')} · o `)} ` : '';
  const elsewhere = questionsElsewhere > 0 ? `${waiting(`${questionsElsewhere} waiting elsewhere · W`)} ` : '';
  return spread(` ${parts.filter(Boolean).join('  ')}`, elsewhere + questions, width);
}

export function renderFooter(app: App, width: number): string {
  const { dialog, searchField, message } = app;
  if (searchField) return fit(` ${accent('/')}${searchField.render(width - 3, true)[0]}`, width);
  if (message) return fit(` ${message.paint(oneLine(message.text))}`, width);
  if (dialog) return fit(` ${Object.entries(dialog.hints()).map(renderHint).join('  ')}`, width);

  const fixed = `${renderHint(['?', 'help'])}  ${renderHint(['q', 'quit'])} `;
  const hints = BINDINGS.flatMap((binding) => {
    const offer = binding.offer(app, '');
    return 'act' in offer && offer.hint ? renderHint([labelOf(binding), offer.hint]) : [];
  });
  while (visibleWidth(` ${hints.join('  ')}  ${fixed}`) > width && hints.length > 0) hints.pop();
  return spread(` ${hints.join('  ')}`, fixed, width);
}

function renderHint([key, does]: [string, string]): string {
  return `${accent(key)} ${dim(does)}`;
}
