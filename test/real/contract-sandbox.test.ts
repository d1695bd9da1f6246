import { inject } from 'vitest';
import { cliNamed } from './support/clis.ts';
import { SANDBOXES } from './support/confined-clis.ts';
import { testContract } from './support/contract.ts';

for (const [tool, confine] of Object.entries(SANDBOXES))
  for (const cli of inject('clis').map(cliNamed)) testContract(confine(cli), ` in ${tool}`);
