import {
  alertsOf,
  type DeliveryView,
  type InstanceView,
  isGrave,
  type PlannerView,
  type PlanView,
  SNAG_NAMES,
  shortLabel,
  snagsOf,
  type TaskView,
} from '../client/views/index.ts';
import { oneLine } from '../text/printable.ts';
import { fitPlain } from './frame.ts';
import type { Row } from './rows.ts';
import { isUnfinished, planLabel, shortPlanName } from './rows.ts';
import { visibleWidth } from './terminal-library.ts';
import { accent, active, bad, bold, dim, good, plain, type Style, selected, waiting } from './theme.ts';

type Part = [text: string, paint: Style];

const ASKING: Part = ['?', waiting];
const INSTANCE_MARKS: Record<InstanceView['status'], Part> = {
  running: ['●', active],
  ready: ['●', good],
  'needs you': ASKING,
  paused: ['‖', dim],
  exited: ['×', bad],
};

const PLANNER_STATES: Record<PlannerView['state'], [mark: Part, label: string]> = {
  working: [['●', active], 'planning'],
  dialog: [ASKING, 'needs you'],
  asking: [ASKING, 'asks you'],
  written: [['✓', good], 'written'],
  unchanged: [['✓', dim], 'no change'],
  failed: [['×', bad], 'failed'],
  cancelled: [['×', dim], 'cancelled'],
};

export function renderRow(row: Row, width: number, isSelected: boolean): string {
  if (row.kind === 'separator') return dim('─'.repeat(width));
  const [mark, name, ...rest] = partsOf(row);
  const tail = rest.filter((part) => part !== false);
  const tailWidth = tail.reduce((sum, [text]) => sum + visibleWidth(text) + 1, 0);
  const fitted = fitPlain(oneLine(name[0]), width - visibleWidth(mark[0]) - 1 - tailWidth);
  const parts: Part[] = [mark, [fitted, name[1]], ...tail];
  return isSelected
    ? selected(parts.map(([text]) => text).join(' '))
    : parts.map(([text, paint]) => paint(text)).join(' ');
}

/** The name gives way to the tail, of which a part that is false is left out. */
function partsOf(row: Exclude<Row, { kind: 'separator' }>): [mark: Part, name: Part, ...tail: (Part | false)[]] {
  switch (row.kind) {
    case 'plan': {
      const { plan, isOpen } = row;
      return [
        [isOpen ? '▼' : '▸', accent],
        [planLabel(plan), accent],
        alertMark(plan.tasks),
        plan.questions.length > 0 && ASKING,
        [planState(plan), progressStyle(plan)],
      ];
    }
    case 'planner': {
      const [mark, label] = PLANNER_STATES[row.planner.state];
      return [mark, [`Planner · ${shortPlanName({ name: row.planner.plan })}`, plain], [label, mark[1]]];
    }
    case 'group': {
      const { label, tasks, isOpen, section } = row;
      const done = tasks.filter(({ phase }) => phase === 'done').length;
      const unfinished = tasks.filter(isUnfinished);
      const paint = unfinished.length > 0 && unfinished.every(({ blocked }) => blocked) ? dim : bold;
      const isAsking = Boolean(section?.question) || (!isOpen && tasks.some(({ question }) => question));
      const progress: Part = [`${done}/${tasks.length}`, done === tasks.length ? good : paint];
      return [
        [isOpen ? '▼' : '▸', paint],
        [label, paint],
        alertMark(tasks),
        isAsking && ASKING,
        sectionMark(section),
        progress,
      ];
    }
    case 'task': {
      const { task } = row;
      const [mark, paint] = taskMark(task);
      const name =
        task.extra === 'final_review' ? task.title : `${task.extra ? '' : 'T'}${task.address}: ${task.title}`;
      const stage = shortLabel(task) + (task.phase === 'done' && task.overrides.length > 0 ? '*' : '');
      return [
        [`  ${mark}`, paint],
        [name, paint === dim ? dim : plain],
        alertMark([task]),
        task.question !== null && ASKING,
        baseMark(task),
        task.replays > 0 && ['↻', dim],
        [task.stale ? 'stale' : stage, task.phase === 'planned' ? dim : paint],
      ];
    }
    case 'agent':
      return [['    └', dim], [agentName(row.task), dim], agentState(row.task)];
    case 'instance': {
      const { title, status, added, removed, busy } = row.instance;
      const mark = INSTANCE_MARKS[status];
      const state: Part = busy ? [`${busy}…`, active] : [status, mark[1]];
      const hasChanges = added + removed > 0;
      return [mark, [title, plain], hasChanges && [`+${added}`, good], hasChanges && [`-${removed}`, bad], state];
    }
  }
}

function planState({ queued, review, done, total, state }: PlanView): string {
  if (review) return state;
  return queued ? `queued #${queued.position}` : `${done}/${total} ${state}`;
}

export function progressStyle(plan: PlanView): Style {
  if (plan.tasks[0]?.is_pass_outdated) return waiting;
  if (plan.review?.verdict) return plan.review.verdict.passed ? good : bad;
  if (plan.mode === 'running') return active;
  if (plan.queued?.is_held) return waiting;
  if (plan.done < plan.total) return dim;
  return alertsOf(plan).length > 0 ? waiting : good;
}

function alertMark(tasks: readonly TaskView[]): Part | false {
  const alerts = tasks.flatMap((task) => task.alerts);
  return alerts.length > 0 && ['!', alerts.some(isGrave) ? bad : waiting];
}

/** The last task that it stands on, and the number of the others. */
function baseMark({ stands_on: under }: TaskView): Part | false {
  return under.length > 0 && [`↑${under.at(-1)}${under.length > 1 ? `+${under.length - 1}` : ''}`, dim];
}

function agentName({ agent }: TaskView): string {
  if (!agent?.second) return `${agent?.role} · ${agent?.program}`;
  return `2 reviewers · ${[...new Set([agent.program, agent.second.program])].join(', ')}`;
}

function agentState({ agent, question, held }: TaskView): Part {
  if (agent?.ended) return ['ended', dim];
  if (question) return ['needs you', waiting];
  if (held) return ['held', waiting];
  return agent?.working ? ['running', active] : ['idle', dim];
}

function sectionMark(section: DeliveryView | undefined): Part | false {
  if (section?.activity) return ['●', active];
  if (!section) return false;
  const [snag] = snagsOf(section, '');
  if (snag) return [SNAG_NAMES[snag.kind], snag.kind === 'behind' || snag.kind === 'changes_requested' ? waiting : bad];
  const { state, pr_status: status } = section;
  const ci = status?.is_outdated ? null : status?.ci;
  if (ci === 'pending') return ['CI running', active];
  if (status?.review === 'approved') return ['approved', good];
  if (ci === 'passed') return ['CI passed', good];
  return (state === 'open' || state === 'merged') && [state, good];
}

function taskMark(task: TaskView): Part {
  if (task.stale || task.skipped) return [task.phase === 'done' ? '✓' : '-', dim];
  if (task.passed === false) return ['✗', waiting];
  if (task.is_pass_outdated) return ['!', waiting];
  if (task.phase === 'done') return ['✓', task.awaits_approval ? waiting : good];
  if (task.wait && !task.under_way) return ['○', dim];
  return task.activity ? ['●', active] : [' ', plain];
}
