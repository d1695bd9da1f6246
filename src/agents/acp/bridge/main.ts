import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { ORDER_FILE, orderSchema } from '../messages.ts';
import { Bridge } from './bridge.ts';

// `acp-bridge.js FOLDER PROGRAM...` runs in the pane and holds the agent's pipes, so the agent outlives the engine.

const [folder = '', ...argv] = process.argv.slice(2);
const order = orderSchema.parse(JSON.parse(readFileSync(join(folder, ORDER_FILE), 'utf8')));

// The agent is ended on the way out, which a signal's default action would skip.
for (const name of ['SIGHUP', 'SIGINT', 'SIGTERM'] as const)
  process.on(name, () => process.exit(128 + constants.signals[name]));

void new Bridge(folder, order, argv).run().then((code) => process.exit(code));
