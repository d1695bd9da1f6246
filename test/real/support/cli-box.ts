import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { shellJoin, shellQuote } from '../../../src/text/shell-quote.ts';
import { testBox } from '../../support/box.ts';
import { nodeFolderOf, pathOf } from './install.ts';
import { ScriptedModel } from './model.ts';
import { serve } from './server.ts';

export const KEY = 'dummy-key-7f3a91c2';

/**
 * A box whose default program is a real CLI. `person` goes to its `setUp`, and the rest to `testBox`.
 * With `cli.terms`, it runs in klique's own sandbox.
 */
export async function cliBox(cli, { script, flags = cli.unattended, person, config, ...options } = {}) {
  const whole = { default_program: shellJoin([cli.name, ...flags]), ...config };
  const box = testBox({ ...options, config: whole });
  const added = await addCli(box, cli, { script, person });
  if (cli.terms) box.configure({ ...whole, sandbox: cli.terms(box, added.url) });
  return { box, ...added };
}

/** Puts a CLI on the box's PATH, with a scripted model of its own. */
export async function addCli(box, cli, { script = {}, person } = {}) {
  const model = new ScriptedModel(script, cli.report);
  box.env.TMPDIR = join(box.root, 'tmp');
  mkdirSync(box.env.TMPDIR, { recursive: true });
  const node = cli.node ? `PATH=${shellQuote(nodeFolderOf(cli))}:$PATH ` : '';
  box.write(`../bin/${cli.name}`, `#!/bin/sh\n${node}exec ${shellQuote(pathOf(cli))} "$@"\n`);
  const url = await serve(model, cli.wire);
  const settingsFiles = await cli.setUp(box, { url, key: KEY, ...person });

  onTestFinished(async ({ task }) => {
    if (task.result.state === 'fail')
      console.log(`Turns of ${cli.name}: ${model.calls().join(', ')}\n${box.tmux('capture-pane', '-p')}`);
    // A CLI may write to HOME as it exits, so it has to be gone before the box is removed.
    await box.klique('stop');
    for (const { id } of (await box.status()).instances) await box.klique('kill', id);
    if (model.faults.length > 0) throw model.faults[0];
  });
  return { model, url, settingsFiles };
}

/** A person's terminal, attached to the agent and showing `wanted`. */
export async function attach(box, wanted) {
  const terminal = box.terminal('klique attach');
  await terminal.sees(wanted);
  return terminal;
}

export async function detach(terminal) {
  terminal.press('C-q');
  await terminal.sees('[exit 0]');
}
