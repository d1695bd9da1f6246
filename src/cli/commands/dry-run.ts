import type { RunCommand } from '../../client/views/index.ts';
import { client } from '../../startup/local-client.ts';
import { oneLine } from '../../text/printable.ts';
import { indent } from '../../text/words.ts';
import { bold, dim, plain, print, printJson, yellow } from '../output.ts';

export async function dryRun(command: RunCommand<'run'>, json = false): Promise<void> {
  const preview = await client.previewRun(command);
  if (json) return printJson({ event: 'dry_run', ...preview });
  const [heading = '', ...rest] = preview.text.split('\n');
  print(bold(heading) + (rest.length > 0 ? `\n${plain(rest.join('\n'))}` : ''));
  const leftOut = preview.tasks.flatMap(({ address, left_out: commands }) =>
    commands.map(
      ({ command, reason }) => `${plain(`task ${address}  ${oneLine(command)}`)}\n${dim(`    ${oneLine(reason)}`)}`,
    ),
  );
  if (leftOut.length > 0) {
    print(`\n${plain('Commands that are left out, and why; "allow_checks" in the config makes one a check:')}`);
    print(indent(leftOut.join('\n')));
  }
  for (const problem of preview.problems) print(`\n${yellow(`A real run would be refused: ${problem}`)}`);
  print(`\n${dim('This was a dry run. Nothing was started or changed.')}`);
}
