import { type DeliveryView, type InstanceView, stageLabel, type TaskView } from '../client/views/index.ts';
import { oneLine } from '../text/printable.ts';
import { fitPlain } from './frame.ts';
import { visibleWidth } from './pi.ts';
import type { Row } from './rows.ts';
import { active, bad, bold, dim, good, plain, type Style, selected, waiting } from './theme.ts';

type Part = [text: string, paint: Style];

const INSTANCE_MARKS: Record<InstanceView['status'], Part> = {
  running: ['●', active],
  ready: ['●', good],
  'needs you': ['?', waiting],
  paused: ['‖', dim],
  exited: ['×', bad],
};

export function renderRow(row: Row, width: number, isSelected: boolean): string {
  if (row.kind === 'separator') return dim('─'.repeat(width));
  const { mark, name, tail } = partsOf(row);
  const tailWidth = tail.reduce((sum, [text]) => sum + visibleWidth(text) + 1, 0);
  const fitted = fitPlain(oneLine(name[0]), width - visibleWidth(mark[0]) - 1 - tailWidth);
  const parts: Part[] = [mark, [fitted, name[1]], ...tail];
  return isSelected
    ? selected(parts.map(([text]) => text).join(' '))
    : parts.map(([text, paint]) => paint(text)).join(' ');
}

function partsOf(row: Exclude<Row, { kind: 'separator' }>): { mark: Part; name: Part; tail: Part[] } {
  switch (row.kind) {
    case 'group': {
      const paint = row.isBlocked ? dim : bold;
      const isAsking = (!row.isOpen && row.hasQuestion) || row.section?.question;
      const progress: Part = [`${row.done}/${row.total}`, row.done === row.total ? good : paint];
      return {
        mark: [row.isOpen ? '▼' : '▸', paint],
        name: [row.label, paint],
        tail: [...(isAsking ? [['?', waiting] satisfies Part] : []), ...sectionMark(row.section), progress],
      };
    }
    case 'task': {
      const { task } = row;
      const [mark, paint] = taskMark(task);
      const label = task.stale
        ? 'stale'
        : stageLabel(task) + (task.phase === 'done' && task.overrides.length > 0 ? '*' : '');
      const tail: Part[] = [[label, task.phase === 'planned' ? dim : paint]];
      if (task.replays > 0) tail.unshift(['↻', dim]);
      if (task.ahead_of) tail.unshift([`↑${task.ahead_of}`, dim]);
      if (task.question) tail.unshift(['?', waiting]);
      return {
        mark: [`  ${mark}`, paint],
        name: [
          task.extra === 'final_review' ? task.title : `${task.extra ? '' : 'T'}${task.address}: ${task.title}`,
          paint === dim ? dim : plain,
        ],
        tail,
      };
    }
    case 'agent': {
      const { agent, question, held } = row.task;
      const state: Part = agent?.ended
        ? ['ended', dim]
        : question
          ? ['needs you', waiting]
          : held
            ? ['held', waiting]
            : agent?.working
              ? ['running', active]
              : ['idle', dim];
      return { mark: ['    └', dim], name: [`${agent?.role} · ${agent?.program}`, dim], tail: [state] };
    }
    case 'instance': {
      const { title, status, added, removed, busy } = row.instance;
      const mark = INSTANCE_MARKS[status];
      const lines: Part[] =
        added + removed > 0
          ? [
              [`+${added}`, good],
              [`-${removed}`, bad],
            ]
          : [];
      return { mark, name: [title, plain], tail: [...lines, busy ? [`${busy}…`, active] : [status, mark[1]]] };
    }
  }
}

function sectionMark(section: DeliveryView | undefined): Part[] {
  if (section?.activity) return [['●', active]];
  return section?.state === 'open' || section?.state === 'merged' ? [[section.state, good]] : [];
}

function taskMark(task: TaskView): Part {
  if (task.stale || task.skipped) return [task.phase === 'done' ? '✓' : '-', dim];
  if (task.phase === 'done') return ['✓', task.awaits_approval ? waiting : good];
  if (task.blocked) return ['○', dim];
  return task.activity ? ['●', active] : [' ', plain];
}
