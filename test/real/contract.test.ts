import { inject } from 'vitest';
import { cliNamed } from './support/clis.ts';
import { testContract } from './support/contract.ts';

for (const cli of inject('clis').map(cliNamed)) testContract(cli);
