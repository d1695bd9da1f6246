// The demo's agent. It is a script and no model, but it speaks the protocol that any agent does.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROUNDS } from './sample.ts';

// The pause is only so that a person can follow along.
const PACE_MS = 400;

const { KLIQUE_ROLE: role, KLIQUE_TASK: task = '', KLIQUE_BIN: klique = 'klique' } = process.env;
const report = (...args: string[]) => execFileSync(klique, ['report', ...args], { stdio: 'inherit' });

console.log(`Scripted demo agent: ${role} of task ${task}`);
await sleep(PACE_MS);
if (role === 'implementer') implement();
else review();

function implement(): void {
  const rounds = ROUNDS[task] ?? [];
  const hasBegun = Object.keys(rounds[0]?.files ?? {}).every((path) => existsSync(path));
  const round = hasBegun ? rounds.at(-1) : rounds[0];
  if (!round) {
    report('blocked', '--issue', `The demo's script has no task ${task}.`);
    return;
  }
  const isWritten = ([path, content]: [string, string]) => existsSync(path) && readFileSync(path, 'utf8') === content;
  if (Object.entries(round.files).every(isWritten)) {
    report('complete', '--summary', 'Changed nothing: a real agent would act on your words, but this one is a script');
    return;
  }
  for (const [path, content] of Object.entries(round.files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    console.log(`Wrote ${path}`);
  }
  report('complete', '--summary', round.summary);
}

function review(): void {
  const ignoresTies = task === '3' && !readFileSync('src/top.mjs', 'utf8').includes('localeCompare');
  if (role === 'spec-reviewer' && ignoresTies) {
    report('needs-changes', '--issue', 'src/top.mjs:4: ties are not put in alphabetical order');
  } else if (role === 'quality-reviewer' && task === '3') {
    report('approved', '--note', 'src/top.mjs:5: a negative n drops words from the end, where none would be expected');
  } else {
    report('approved');
  }
}
