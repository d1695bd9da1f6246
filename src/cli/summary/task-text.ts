import type { Finding, TaskSummary } from '../../client/views/index.ts';
import { oneLine } from '../../text/printable.ts';
import { bullets, clip, count, indent, shortId } from '../../text/words.ts';
import { dim, green, plain, red, yellow } from '../output.ts';
import {
  checksCaveat,
  fileList,
  findingHeading,
  lasting,
  taskFacts,
  taskMark,
  usageFacts,
  wrongGuessText,
} from './figures.ts';
import { hasLostTests, tellingChecks, testFacts } from './tests.ts';

/** How much of a task is shown without `--attempts`, and with it. */
const SHORT = { files: 5, testNames: 3, points: 3, characters: 200 };
const WHOLE = { files: Infinity, testNames: Infinity, points: Infinity, characters: Infinity };
type Room = typeof SHORT;

export function taskText(task: TaskSummary, hasAttempts: boolean): string {
  const { address, title, state, status, commit, overrides } = task;
  const mark = taskMark(task);
  const paint = mark === '!' || state === 'waiting' ? yellow : state === 'done' ? green : plain;
  const name = task.is_final_review ? oneLine(title) : `${oneLine(address)}  ${oneLine(title)}`;
  const facts = [oneLine(status), commit && shortId(commit), ...taskFacts(task)].filter(Boolean).join(', ');
  const head = `${paint(`${mark} ${name}`)}  ${dim(`(${facts})`)}`;
  if (!commit && task.spans.length === 0) return head;
  const room = hasAttempts ? WHOLE : SHORT;
  const caveat = checksCaveat(task);
  const lines = [
    task.summary && task.unchanged && plain(bullets([fitted(task.summary, room)], 'The implementer says: ')),
    task.summary && !task.unchanged && hasAttempts && plain(bullets([task.summary], 'Built: ')),
    task.file_count > 0 && plain(`Files: ${fileList(task, room.files)}`),
    ...overrides.map((what) => yellow(`overridden: ${oneLine(what)}`)),
    caveat && yellow(caveat),
    ...checkLines(task.checks, hasAttempts ? task.checks : tellingChecks(task.checks), room),
    ...task.wrong_guesses.map((guess) => dim(oneLine(wrongGuessText(guess)))),
    ...(hasAttempts ? [] : [dim(setbackLine(task)), ...pointLines('Issue', task.issues, room).map(red)]),
    ...pointLines('Note', task.notes, room).map(plain),
    ...(hasAttempts ? [...task.findings.map(findingText), ...task.attempts.map(attemptText)] : []),
  ].filter(Boolean);
  return lines.length > 0 ? `${head}\n${indent(lines.join('\n'), '    ')}` : head;
}

function fitted(text: string, { characters }: Room): string {
  return characters === Infinity ? text : clip(oneLine(text), characters);
}

function checkLines(all: TaskSummary['checks'], shown: TaskSummary['checks'], room: Room): string[] {
  const rest = all.length - shown.length;
  return shown.map((check, index) => {
    const { command, passed, ending } = check;
    const tests = testFacts(check, room.testNames);
    const text = fitted(command, room) + (passed ? '' : ` (${ending})`) + (tests ? `: ${tests}` : '');
    const paint = !passed ? red : hasLostTests(check) ? yellow : green;
    const more = rest > 0 && index === shown.length - 1 ? dim(` (+${count(rest, 'check')})`) : '';
    return paint(bullets([text], passed ? '✓ ' : passed === null ? '○ ' : '✗ ')) + more;
  });
}

/** What sent the work back, in one line. Alerts and issues that still hold have their own. */
function setbackLine({ findings, issues: open, alerts, is_review: isReview }: TaskSummary): string {
  if (isReview) return '';
  const reasons = findings
    .filter(({ approved, by }) => !approved && (by !== 'alerts' || alerts.length === 0))
    .flatMap(({ issues, summary }) => (issues.length > 0 ? issues : summary || []))
    .filter((reason) => !open.some(({ text }) => text === reason));
  return reasons.length > 0 ? `Sent back for: ${fitted([...new Set(reasons)].join('; '), SHORT)}` : '';
}

function pointLines(label: 'Issue' | 'Note', points: TaskSummary['notes'], room: Room): string[] {
  const lines = points.slice(0, room.points).map(({ by, text }) => `${label} (${by}): ${fitted(text, room)}`);
  const rest = points.length - lines.length;
  return rest > 0 ? [...lines, `… and ${count(rest, `more ${label.toLowerCase()}`)}`] : lines;
}

function findingText(finding: Finding): string {
  const body = [finding.summary, bullets(finding.issues), bullets(finding.notes, 'note: ')].filter(Boolean).join('\n');
  return `${(finding.approved ? plain : red)(findingHeading(finding))}${body && `\n${plain(indent(body))}`}`;
}

function attemptText({ role, program, ms, tokens, usd }: TaskSummary['attempts'][number], index: number): string {
  const facts = [`attempt ${index + 1}: ${role}`, lasting(ms), ...usageFacts({ tokens, usd }), oneLine(program)];
  return dim(facts.join(', '));
}
