import type { FileFinding } from '../../client/views/index.ts';
import { client } from '../../startup/local-client.ts';
import { oneLine } from '../../text/printable.ts';
import { count } from '../../text/words.ts';
import { dim, plain, print, printJson, red, yellow } from '../output.ts';

/** Warnings alone leave the exit status at 0, since such a plan runs as written. */
export async function check(typed: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const { name, findings } = await client.checkPlan(typed);
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const warnings = findings.length - errors;
  if (errors > 0) process.exitCode = 2;
  if (json) return printJson({ plan: name, errors, warnings, findings }, 2);
  for (const finding of findings) print(renderFinding(finding));
  print(
    plain(
      findings.length === 0 ? `${name} is in order.` : `\n${count(errors, 'error')}, ${count(warnings, 'warning')}`,
    ),
  );
}

export function renderFinding({ file, line, severity, message, cure }: FileFinding): string {
  const label = (severity === 'error' ? red : yellow)(severity);
  return `${oneLine(file)}:${line}: ${label}: ${oneLine(message)}\n${dim(`  ${oneLine(cure)}`)}`;
}
