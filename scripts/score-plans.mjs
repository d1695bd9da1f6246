// Scores the plan reader on a labelled folder: node scripts/score-plans.mjs FOLDER [--checks]
// docs/plan-formats.md describes the folder. It exits 1 when a figure misses its target. No command of a plan is run.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import * as z from 'zod';
import { importSource } from './source.mjs';

const TARGETS = { files: 0.98, commands: 0.35 };

const labelsSchema = z
  .array(
    z.object({
      file: z.string(),
      repo: z.string().optional(),
      tasks: z.array(z.object({ id: z.string(), line: z.int() })),
    }),
  )
  .min(1);

const { values, positionals } = parseArgs({ options: { checks: { type: 'boolean' } }, allowPositionals: true });
const [folder = ''] = positionals;
if (positionals.length !== 1 || !existsSync(join(folder, 'labels.json'))) {
  console.error('Give a folder that holds labels.json and files/: node scripts/score-plans.mjs FOLDER [--checks]');
  process.exit(2);
}
const labels = labelsSchema.safeParse(JSON.parse(readFileSync(join(folder, 'labels.json'), 'utf8')));
if (!labels.success) {
  console.error(`labels.json is not as docs/plan-formats.md describes it:\n${z.prettifyError(labels.error)}`);
  process.exit(2);
}

/** @type {typeof import('../src/plan/read.ts')} */
const { readSource } = await importSource('src/plan/read.ts');
/** @type {typeof import('../src/plan/checks/checks.ts')} */
const { checksOf } = await importSource('src/plan/checks/checks.ts');
/** @type {typeof import('../src/system/encoding.ts')} */
const { decodeText } = await importSource('src/system/encoding.ts');

let right = 0;
const commands = { all: 0, checked: 0 };
const checks = new Set();
for (const { file, repo, tasks } of labels.data) {
  const options = { repoName: repo && basename(repo) };
  const { plan, rawTasks } = readSource(decodeText(readFileSync(join(folder, 'files', file))), options);
  const difference = differenceOf(tasks, plan.tasks);
  if (difference) console.log(`${file}: ${difference}`);
  else right++;
  for (const [index, task] of plan.tasks.entries()) {
    for (const check of task.checks) checks.add(check);
    for (const passage of rawTasks[index]?.passages() ?? []) {
      for (const run of passage.runs) {
        // Judged alone, so that a red run does not count because the same command passes later.
        const alone = checksOf([{ ...passage, runs: [run] }], options);
        commands.all += alone.checks.length + alone.leftOut.length;
        commands.checked += alone.checks.filter((check) => task.checks.includes(check)).length;
      }
    }
  }
}

if (values.checks) for (const check of [...checks].sort()) console.log(JSON.stringify(check));
report('files with exactly the labelled tasks', right, labels.data.length, TARGETS.files);
if (commands.all > 0) report('commands that became checks', commands.checked, commands.all, TARGETS.commands);

/**
 * A label with an empty id is matched by its line alone, as klique numbers such tasks itself.
 * @param {{ id: string, line: number }[]} labelled @param {{ id: string, line: number }[]} found
 */
function differenceOf(labelled, found) {
  const missed = labelled.filter(({ id, line }) => !found.some((it) => it.line === line && (!id || it.id === id)));
  const invented = found.filter(({ id, line }) => !labelled.some((it) => it.line === line && (!it.id || it.id === id)));
  const parts = Object.entries({ missed, invented }).filter(([, tasks]) => tasks.length > 0);
  return parts
    .map(([what, tasks]) => `${what} ${tasks.map(({ id, line }) => `${id} (line ${line})`).join(', ')}`)
    .join('; ');
}

/** @param {string} name @param {number} part @param {number} whole @param {number} target */
function report(name, part, whole, target) {
  const isMet = part / whole >= target;
  const share = `${((100 * part) / whole).toFixed(1)}%`;
  console.log(`${name}: ${part} of ${whole} (${share}), at least ${target * 100}%: ${isMet ? 'met' : 'MISSED'}`);
  if (!isMet) process.exitCode = 1;
}
