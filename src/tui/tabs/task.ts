import {
  alertLine,
  doingOf,
  type InstanceView,
  isGrave,
  nameOf,
  stageLabel,
  standsOn,
  type TaskDetails,
  type TaskView,
} from '../../client/views/index.ts';
import { bullets, indent, shortId } from '../../text/words.ts';
import { wrap } from '../frame.ts';
import { markdownLines } from '../markdown.ts';
import { accent, bad, bold, dim, good, type Style, waiting } from '../theme.ts';
import type { Content, Tab } from './tab.ts';

type Block = [text: string, paint?: Style | 'markdown'];
type Section = [heading: string, blocks: Block[]];

export const taskTab: Tab = {
  name: 'Task',
  async load(selection, { width }) {
    if (selection.kind === 'instance') return layOut(instanceSections(selection.instance), width);
    return layOut(taskSections(selection.task, await selection.client.details(selection.ref)), width);
  },
  refreshMs: () => null,
};

function layOut(sections: Section[], width: number): Content {
  const lines: string[] = [];
  const stops: number[] = [];
  for (const [heading, blocks] of sections.filter(([, some]) => some.length > 0)) {
    stops.push(lines.length);
    lines.push(...wrap(heading, width, stops.length === 1 ? bold : accent));
    for (const [text, paint] of blocks)
      for (const line of paint === 'markdown' ? markdownLines(text, width) : wrap(text, width, paint)) lines.push(line);
    lines.push('');
  }
  return { lines, stops };
}

function taskSections(task: TaskView, { text, files, checks, findings, history }: TaskDetails): Section[] {
  const state = [stageLabel(task), task.commit && shortId(task.commit), doingOf(task), standsOn(task)];
  const checkBlocks = checks.flatMap(({ command, passed, ending, output, tests }): Block[] => {
    if (passed === null) return [[`· ${command}`]];
    return [
      [passed ? `✓ ${command}` : `✗ ${command} (${ending})`, passed ? good : bad],
      ...(tests ? [[indent(tests)] satisfies Block] : []),
      ...(output ? [[indent(output), dim] satisfies Block] : []),
    ];
  });
  return [
    [
      nameOf(task),
      [
        [state.filter(Boolean).join(' · '), dim],
        ...task.overrides.map((override): Block => [`Overridden: ${override}`, waiting]),
        ...task.unverified.map((step): Block => [`Not verified: ${step}`, waiting]),
      ],
    ],
    ['Alerts', task.alerts.map((alert) => [bullets([alertLine(alert)]), isGrave(alert) ? bad : waiting])],
    ['Files', files.map(({ action, path }) => [`${action} ${path}`])],
    ['Checks', checkBlocks.length > 0 ? checkBlocks : [['no checks', dim]]],
    [
      'Findings',
      findings.flatMap(({ by, approved, issues, notes }): Block[] => [
        [`${approved ? '✓' : '✗'} ${by}`, approved ? good : bad],
        ...issues.map((issue): Block => [bullets([issue])]),
        ...notes.map((note): Block => [bullets([`note: ${note}`]), dim]),
      ]),
    ],
    ['Text', text ? [[text.replace(/^.*\n*/, ''), 'markdown']] : []],
    [
      'History',
      history.map(({ at, text: what }) => [
        `${new Date(at).toTimeString().slice(0, 5)} ${what.replace(/^Task \S+ /, '').replaceAll('\n', '\n      ')}`,
        dim,
      ]),
    ],
  ];
}

function instanceSections(instance: InstanceView): Section[] {
  const { title, status, detail, branch, base, program, worktree, autoyes, pr_url: url } = instance;
  return [
    [title, [[[status, detail].filter(Boolean).join(' · '), dim]]],
    ['Agent', [[program + (autoyes ? ' (permission requests are approved for you)' : '')]]],
    ['Branch', [[`${branch}, from ${base}`]]],
    ['Worktree', [[worktree]]],
    ['Pull request', url ? [[url]] : []],
  ];
}
