import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { TaskRow } from '../../server/pages.ts';
import type { Reading } from '../../server/routes.ts';
import { Text } from '../parts/text.tsx';
import { to } from '../router.ts';
import { BOX_HEIGHT, curve, layOut, neighbour } from './graph-layout.ts';
import { toneOf } from './task-list.tsx';

/** More lines than this, or lines through a wrapped round, are a tangle. Only the chosen task's are drawn then. */
const MAX_LINES = 600;

interface Need {
  from: string;
  to: string;
  why: string;
}

export function Graph({ run }: { run: Reading<'run'> }) {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [chosen, choose] = useState<string | null>(null);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const { places, boxWidth, height, wraps } = useMemo(() => layOut(run.graph, width), [run, width]);
  const needs = useMemo(() => needsOf(run.graph), [run]);
  const tasks = new Map(run.tasks.map((task) => [task.key, task]));
  const own = needs.filter(({ from, to }) => from === chosen || to === chosen);
  const linesOf = (some: Need[]) =>
    some
      .map((need) => [places.get(need.from), places.get(need.to)])
      .map(([from, to]) => (from && to ? curve(from, to, boxWidth) : ''))
      .join('');
  const keys = [...places.keys()];
  const task = tasks.get(chosen ?? '');
  const tabStop = task?.key ?? keys[0];
  const step = (event: KeyboardEvent, index: number) => {
    const next = neighbour([...places.values()], index, event.key);
    if (next === null) return;
    event.preventDefault();
    frame.current?.querySelectorAll('button')[next]?.focus();
  };
  return (
    <div class="card graph">
      <div ref={frame} class="graph-frame" style={{ height: `${height}px` }}>
        <svg aria-hidden="true">
          {needs.length <= MAX_LINES && !wraps && <path d={linesOf(needs)} />}
          <path class="chosen" d={linesOf(own)} />
        </svg>
        {width > 0 &&
          [...places].map(([key, { x, y }], index) => {
            const one = tasks.get(key);
            const isNear = own.some(({ from, to }) => from === key || to === key);
            return (
              one && (
                <button
                  key={key}
                  type="button"
                  class={`tone-${toneOf(one, run)}${isNear ? ' near' : ''}`}
                  style={{ left: `${x}px`, top: `${y}px`, width: `${boxWidth}px`, height: `${BOX_HEIGHT}px` }}
                  aria-pressed={key === chosen}
                  tabIndex={key === tabStop ? 0 : -1}
                  onClick={() => choose(key)}
                  onFocus={() => choose(key)}
                  onKeyDown={(event) => step(event, index)}
                >
                  <Text>{nameOf(one)}</Text> <small>{one.stage}</small>
                </button>
              )
            );
          })}
      </div>
      <div class="graph-reasons" aria-live="polite">
        {task ? (
          <Reasons run={run.id} task={task} needs={own} tasks={tasks} />
        ) : (
          <p class="soft">A task comes after those that it needs. Choose one to see why.</p>
        )}
      </div>
    </div>
  );
}

function Reasons({
  run,
  task,
  needs,
  tasks,
}: {
  run: string;
  task: TaskRow;
  needs: Need[];
  tasks: Map<string, TaskRow>;
}) {
  const address = (key: string) => tasks.get(key)?.address;
  const lines = needs.map(({ from, to, why }) =>
    to === task.key ? `Needs task ${address(from)}: ${why}` : `Task ${address(to)} needs it: ${why}`,
  );
  return (
    <>
      <a href={to.task(run, task.key)}>
        <Text>{nameOf(task)}</Text>
      </a>
      <ul>
        {!needs.some(({ to }) => to === task.key) && <li>Needs no other task</li>}
        {lines.map((line) => (
          <li key={line}>
            <Text>{line}</Text>
          </li>
        ))}
      </ul>
    </>
  );
}

function nameOf({ address, title }: TaskRow): string {
  return `${address} · ${title}`;
}

/** A task with no list needs all before it, for which the line to the last of them stands. */
function needsOf(graph: Reading<'run'>['graph']): Need[] {
  return graph.flatMap(({ key: to, needs }, index) => {
    const before = graph[index - 1];
    const all = needs ?? (before ? [{ key: before.key, why: 'it waits for every earlier task' }] : []);
    return all.map(({ key: from, why }) => ({ from, to, why }));
  });
}
