import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { KliqueError } from '../../../errors.ts';
import { findProgram } from '../../../system/environment/environment.ts';
import { parseWithSchema } from '../../../system/files.ts';
import { makeTempFolder } from '../../../system/temp-files.ts';
import { lineEndOf } from '../../../text/offsets.ts';
import { shellJoin } from '../../../text/shell-quote.ts';
import { duration, lastLines } from '../../../text/words.ts';
import { keyOf } from '../editing/fields.ts';
import { FrontMatter } from '../editing/front-matter.ts';
import { linesOf, linesUnder } from '../editing/markdown-lines.ts';
import type { Marking } from '../tracker.ts';
import type { Board, Card } from './board.ts';

const LOG = 'tracker.log';
const INSTALL = 'npm install -g backlog.md';

interface CardEdit {
  status: string;
  ticksCriteria: boolean;
}

/**
 * A task's file as the `backlog` program edits it. The program gets a scratch project that holds this one task, since
 * no flag stops it from committing, fetching, or running the shell command of an `onStatusChange` setting.
 */
export async function editWithBacklog(board: Board, card: Card, edit: CardEdit, marking: Marking): Promise<string> {
  const program = findProgram('backlog', marking.runner.settings.env, marking.worktree);
  if (!program) {
    const cause = `${marking.name} keeps its progress in Backlog.md, but the backlog program is not on PATH.`;
    throw new KliqueError(cause, `Install it with: ${INSTALL}`, 1);
  }
  const project = makeTempFolder('backlog');
  try {
    const tasks = join(project, 'backlog', 'tasks');
    mkdirSync(tasks, { recursive: true });
    writeFileSync(join(project, 'backlog', 'config.yml'), scratchConfig(board, card));
    writeFileSync(join(tasks, `${card.id.toLowerCase()} - Task.md`), forBacklog(card, marking.task.title, edit));
    const run = (...args: string[]) => runBacklog([program, 'task', ...args], project, marking);
    const open = edit.ticksCriteria ? openCriteria(await run('view', card.id, '--json')) : [];
    if (open.length === 0 && board.column(card.status) === edit.status) return card.file.text;
    await run('edit', card.id, `--status=${edit.status}`, ...open.map((index) => `--check-ac=${index}`));

    const [name = ''] = readdirSync(tasks);
    const edited = new FrontMatter(card.file.name, readFileSync(join(tasks, name), 'utf8'));
    if (board.column(edited.fields.text('status')) !== edit.status) {
      const cause = `backlog reported no error, but did not set ${card.id} to "${edit.status}".`;
      throw new KliqueError(cause, `Its output is in ${marking.runner.file(LOG)}. Update it with: ${INSTALL}`, 1);
    }
    return withLostFields(edited, card.file).text.replace(/\r?\n/g, lineEndOf(card.file.text));
  } finally {
    rmSync(project, { recursive: true, force: true });
  }
}

async function runBacklog(argv: string[], cwd: string, { runner }: Marking): Promise<string> {
  const { passed, code, timedOut, log } = await runner.runShell(shellJoin(argv), LOG, {
    cwd,
    variables: { BACKLOG_CWD: cwd },
    programs: argv.slice(0, 1),
  });
  const output = readFileSync(log, 'utf8');
  if (passed) return output;
  const limit = duration(runner.settings.timeoutMs);
  const how = timedOut ? `did not end within ${limit}` : `failed with exit status ${code}`;
  const cause = `${shellJoin(['backlog', ...argv.slice(1)])} ${how}.\n${lastLines(output, 10)}`.trim();
  throw new KliqueError(cause, `If it is an old version, update it with: ${INSTALL}`, 1);
}

function scratchConfig({ statuses }: Board, { id }: Card): string {
  return `project_name: "klique"
statuses: ${JSON.stringify(statuses)}
task_prefix: "${id.replace(/-.*/, '').toLowerCase()}"
auto_commit: false
remote_operations: false
check_active_branches: false
filesystem_only: true
`;
}

/** A planner's own file may lack an id and a title, and number its criteria. backlog would see none of that. */
function forBacklog({ id, file }: Card, title: string, { ticksCriteria }: CardEdit): string {
  const named = file.fill('id', id).fill('title', title);
  const safe = named.without('onStatusChange').without('on_status_change');
  const lines = linesOf(safe.text, safe.bodyStart);
  const criteria = new Set(ticksCriteria ? linesUnder(lines, /^acceptance criteria$/i) : []);
  const listed = lines.map((line) =>
    criteria.has(line) && !line.isLiteral ? line.text.replace(/^(?:\d+[.)]|[*+]) (?=\[[ x]\] )/, '- ') : line.text,
  );
  return `${listed.join('\n').trimStart()}\n`;
}

function openCriteria(output: string): number[] {
  const criteria = z.array(z.object({ index: z.number().int(), checked: z.boolean() }));
  const json = output.slice(output.indexOf('{'), output.lastIndexOf('}') + 1);
  const view = parseWithSchema(json, z.object({ task: z.object({ acceptanceCriteria: criteria }) }));
  if (view) return view.task.acceptanceCriteria.flatMap(({ index, checked }) => (checked ? [] : [index]));
  const cause = `backlog task view --json printed something else than a task:\n${lastLines(output, 10)}`;
  throw new KliqueError(cause, `Update it with: ${INSTALL}`, 1);
}

/** backlog drops the keys that it does not know, such as `external_deps`. */
function withLostFields(edited: FrontMatter, original: FrontMatter): FrontMatter {
  const lost = original.fields.all.filter((field) => !edited.fields.find(keyOf(field)));
  return lost.reduce((file, field) => file.withLines(original.linesOf(field)), edited);
}
