import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { anthropicWire } from './anthropic-wire.ts';
import { pathOf } from './install.ts';
import { ScriptedModel } from './model.ts';
import { serve } from './server.ts';

export const USER_SETTINGS = '../home/.claude/settings.json';
export const ACCEPT_EDITS = { permissions: { defaultMode: 'acceptEdits' } };

/** A sandbox whose default program is the real Claude Code, set up as by a person who has used it before. */
export async function claudeBox({ script = {}, settings = ACCEPT_EDITS, trusted = true, config, ...options } = {}) {
  const model = new ScriptedModel(script);
  const env = {
    ANTHROPIC_BASE_URL: await serve(model, anthropicWire),
    ANTHROPIC_AUTH_TOKEN: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
  };
  const box = sandbox({ ...options, env, config: { default_program: 'claude', ...config } });
  box.env.TMPDIR = join(box.root, 'tmp');
  box.env.CLAUDE_CODE_TMPDIR = box.env.TMPDIR;
  mkdirSync(box.env.TMPDIR);
  symlinkSync(pathOf('claude'), join(box.root, 'bin', 'claude'));
  box.write(USER_SETTINGS, JSON.stringify(settings));
  const projects = trusted ? { [box.repo]: { hasTrustDialogAccepted: true } } : {};
  box.write(
    '../home/.claude.json',
    JSON.stringify({ hasCompletedOnboarding: true, hasSeenAutoDefaultNudge: true, projects }),
  );

  onTestFinished(async ({ task }) => {
    if (task.result.state === 'fail')
      console.log(`Turns: ${model.calls().join(', ')}\n${box.tmux('capture-pane', '-p')}`);
    // Claude Code writes to HOME as it exits, so it has to be gone before the sandbox is removed.
    await box.klique('stop');
    for (const { id } of (await box.status()).instances) await box.klique('kill', id);
    if (model.faults.length > 0) throw model.faults[0];
  });
  return { box, model };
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
