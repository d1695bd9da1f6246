import stringWidth from 'string-width';
import { enginePid } from '../../api/control.ts';
import { Project } from '../../api/project.ts';
import { questionViews, type RunView, runView, type TaskView } from '../../api/views.ts';
import { oneLine } from '../../text/printable.ts';
import { clip, shortId } from '../../text/words.ts';
import { bold, cyan, dim, green, plain, print, printJson, yellow } from '../output.ts';
import { howToAnswer, renderQuestion, resumeHint } from '../render.ts';

const STAGE_LABELS = {
  planned: 'planned',
  implementing: 'implement',
  verifying: 'verifying',
  spec_review: 'spec-review',
  quality_review: 'qual-review',
  done: 'done',
};

export async function status(typed: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const project = await Project.open();
  const runs = (typed === undefined ? project.runs() : [project.pickRun(typed)]).map(({ run }) => run);
  const pid = await enginePid(project.home);
  const views = runs.map(runView);
  const questions = runs.flatMap(questionViews);
  if (json) {
    printJson({ engine: { pid }, plans: views, instances: [], questions }, 2);
    return;
  }
  if (views.length === 0) print(plain('No plan has been run in this repository. Start one with klique run.'));
  // Old plans get a line each. `klique status PLAN` shows one whole.
  const parts = views.map((view, index) =>
    view.mode === 'finished' && index < views.length - 1 ? heading(view) : renderRun(view, pid !== null),
  );
  const asked = questions.map((question) => `${renderQuestion(question)}\n\n${howToAnswer(question)}`);
  if (views.length > 0) print([...parts, ...asked].join('\n\n'));
}

function heading({ path, mode, busy, tasks }: RunView): string {
  const current = tasks.filter(({ stale }) => !stale);
  const done = current.filter(({ phase }) => phase === 'done').length;
  const moving = { running: 'running', paused: 'pausing', stopped: 'stopping', finished: '' }[mode];
  const resting = {
    running: 'waits for you',
    paused: 'paused',
    stopped: 'stopped',
    finished: done < current.length ? 'idle' : 'finished',
  }[mode];
  return `${bold(path)}  ${plain(`${done}/${current.length} done, ${busy ? moving : resting}`)}`;
}

function renderRun(view: RunView, hasEngine: boolean): string {
  const lines = [heading(view), ...view.deliveries.map(({ branch, base }) => dim(`branch ${branch}, from ${base}`))];
  const names = view.tasks.map(({ address, title }) => clip(oneLine(`${address}  ${title}`), 48));
  const width = names.reduce((widest, name) => Math.max(widest, stringWidth(name)), 0);
  view.tasks.forEach((task, index) => {
    const name = names[index] ?? '';
    if (task.group && task.group !== view.tasks[index - 1]?.group && !task.stale)
      lines.push(plain(oneLine(task.group)));
    const [mark, paint] = markOf(task);
    lines.push(`  ${paint(`${mark} ${name}${' '.repeat(width - stringWidth(name))}  ${stateOf(task)}`)}`);
    for (const override of task.overrides) lines.push(yellow(`      overridden: ${oneLine(override)}`));
    for (const step of task.unverified) lines.push(yellow(`      not verified: ${oneLine(step)}`));
  });
  if (view.mode === 'paused' || view.mode === 'stopped') lines.push(resumeHint(view));
  if (view.mode === 'running' && !hasEngine)
    lines.push(yellow('The engine is not running. klique run starts it and goes on.'));
  return lines.join('\n');
}

function markOf(task: TaskView): [string, typeof plain] {
  if (task.phase === 'done') return ['✓', task.stale ? dim : green];
  if (task.stale || task.skipped) return ['-', dim];
  if (task.blocked) return ['○', dim];
  return task.activity ? ['●', cyan] : [' ', plain];
}

function stateOf(task: TaskView): string {
  const { phase, verify_attempts: attempts, commit, last_verify_result: checks } = task;
  const facts = [
    task.skipped
      ? 'skipped'
      : STAGE_LABELS[phase] + (phase === 'implementing' && attempts > 0 ? ` (v:${attempts})` : ''),
    commit && shortId(commit),
    phase === 'done' && checks === 'no checks' && checks,
    task.activity ?? (task.blocked_by && `waits for task ${task.blocked_by}`),
    task.stale && 'stale: no longer in the plan',
  ];
  return facts.filter(Boolean).join(', ');
}
