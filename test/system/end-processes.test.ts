import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { endProcesses, INNER_TAG_VARIABLE, TAG_VARIABLE } from '../../src/system/processes/end.ts';

test.runIf(process.platform === 'linux')('an agent is asked to end before the sandbox around it', async () => {
  const tag = randomUUID();
  const agent = `${INNER_TAG_VARIABLE}=${tag} sh -c 'echo started; exec sleep 600'`;
  const env = { PATH: process.env.PATH, [TAG_VARIABLE]: tag };
  const around = spawn('sh', ['-c', `${agent}; exit 7`], { env });
  onTestFinished(() => endProcesses(tag));
  const ended = once(around, 'exit');
  await once(around.stdout, 'data');
  await endProcesses(tag);
  expect(await ended).toEqual([7, null]);
});
