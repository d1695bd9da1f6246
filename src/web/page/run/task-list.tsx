import { useState } from 'preact/hooks';
import { count } from '../../../text/words.ts';
import type { TaskRow } from '../../server/pages.ts';
import type { Reading } from '../../server/routes.ts';
import { Badge, type Tone } from '../parts/badge.tsx';
import { Empty } from '../parts/loading.tsx';
import { Text, visible } from '../parts/text.tsx';
import { to } from '../router.ts';

type Run = Reading<'run'>;

/** A shorter list is taken in at a glance. */
const MIN_TO_FILTER = 16;

export function TaskList({ run }: { run: Run }) {
  const { tasks } = run;
  const [filter, setFilter] = useState('');
  const wanted = filter.trim().toLowerCase();
  const groups: TaskRow[][] = [];
  for (const task of tasks) {
    if (!`${task.address} ${task.title} ${task.stage} ${task.group ?? ''}`.toLowerCase().includes(wanted)) continue;
    const last = groups.at(-1);
    if (last && last[0]?.group === task.group) last.push(task);
    else groups.push([task]);
  }
  return (
    <>
      {tasks.length >= MIN_TO_FILTER && (
        <input
          type="search"
          aria-label="Filter the tasks"
          placeholder="Filter by number, title or stage"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      {groups.map((group) => (
        <div key={group[0]?.key} class="card task-group">
          {group[0]?.group && (
            <h3>
              <Text>{group[0].group}</Text>
            </h3>
          )}
          <ul class="rows">{group.map((task) => rowOf(run, task))}</ul>
        </div>
      ))}
      {groups.length === 0 && <Empty title="No task matches" />}
    </>
  );
}

export function toneOf(
  { question, under_way: isUnderWay, phase, skipped, stale }: TaskRow,
  { passed, is_pass_outdated: isOutdated }: Run,
): Tone {
  if (passed === false) return 'bad';
  if (question || isOutdated) return 'warn';
  if (isUnderWay) return 'busy';
  return phase === 'done' && !skipped && !stale ? 'good' : 'plain';
}

function rowOf(whole: Run, task: TaskRow) {
  const { id: run, mode } = whole;
  const { key, address, title, doing, alert_count: alerts } = task;
  return (
    <li key={key} class="task-line">
      <span class="soft">{visible(address)}</span>
      <div>
        <a class="whole" href={to.task(run, key)}>
          <Text>{title}</Text>
        </a>
        {doing && (
          <span class="soft">
            <Text>{doing}</Text>
          </span>
        )}
        {task.under_way && mode !== 'stopped' && <a href={to.pane({ run, task: key })}>Watch</a>}
        {alerts > 0 && <Badge tone="warn">{count(alerts, 'alert')}</Badge>}
        {task.is_overridden && <Badge tone="bad">overridden</Badge>}
        {task.has_no_checks && <Badge>no checks</Badge>}
        {task.stale && <Badge>no longer in the plan</Badge>}
      </div>
      <Badge tone={toneOf(task, whole)}>{task.stage}</Badge>
    </li>
  );
}
