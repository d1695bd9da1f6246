import { client } from '../../startup/local-client.ts';
import { count } from '../../text/words.ts';
import { cyan, green, plain, print, printJson, red, yellow } from '../output.ts';

const STYLES = { ok: green, warning: yellow, problem: red };
const LEVEL_WIDTH = 9;

export async function doctor({ json, on }: { json?: boolean; on?: string }): Promise<void> {
  const findings = await client.doctor(on);
  const amount = (wanted: keyof typeof STYLES) => findings.filter(({ level }) => level === wanted).length;
  const [problems, warnings] = [amount('problem'), amount('warning')];
  if (problems > 0) process.exitCode = 1;
  if (json) return printJson({ ok: problems === 0, findings }, 2);

  const width = Math.max(...findings.map(({ subject }) => subject.length)) + 2;
  const margin = `\n${' '.repeat(LEVEL_WIDTH + width)}`;
  for (const { level, subject, text, cure } of findings) {
    const head = STYLES[level](level.padEnd(LEVEL_WIDTH)) + plain(subject.padEnd(width));
    print(head + plain(text.replaceAll('\n', margin)) + cyan(cure ? `\n${cure}`.replaceAll('\n', margin) : ''));
  }
  const verdict = problems > 0 ? `${count(problems, 'problem')} would stop a run` : 'Nothing found would stop a run';
  print(`\n${verdict}.${warnings > 0 ? ` ${count(warnings, 'warning')}.` : ''}`);
}
