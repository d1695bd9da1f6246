import { anthropicWire } from '../support/anthropic-wire.ts';

const TOOLS = {
  run: ({ command, inBackground }) => ({ name: 'Bash', input: { command, run_in_background: inBackground } }),
  write: ({ path, content }) => ({ name: 'Write', input: { file_path: path, content } }),
  read: ({ path }) => ({ name: 'Read', input: { file_path: path } }),
  ask: ({ question, labels }) => {
    const options = labels.map((label) => ({ label, description: label }));
    return {
      name: 'AskUserQuestion',
      input: { questions: [{ question, header: 'Choice', options, multiSelect: false }] },
    };
  },
};

export const USER_SETTINGS = '../home/.claude/settings.json';
export const ACCEPT_EDITS = { permissions: { defaultMode: 'acceptEdits' } };

export default {
  name: 'claude',
  package: '@anthropic-ai/claude-code',
  version: '2.1.358',
  wire: anthropicWire(TOOLS),
  unattended: ['--permission-mode', 'acceptEdits', '--allowedTools=Bash'],
  freeHand: ['--dangerously-skip-permissions'],
  runsCommands: [
    'settings.local.json',
    'agents/x.md',
    'commands/x.md',
    'skills/x/SKILL.md',
    'plugins/x/hooks/hooks.json',
    'shell-snapshots/x.sh',
  ].map((name) => `.claude/${name}`),
  deniesPush: true,
  givesCost: true,
  inDepth: { asking: { flags: ['--permission-mode', 'acceptEdits'], shows: 'Do you want to proceed?', key: 'Enter' } },

  setUp(box, { url, key, settings = ACCEPT_EDITS, trusted = true, allowsFreeHand = false }) {
    Object.assign(box.env, {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: key,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: '0',
      CLAUDE_CODE_TMPDIR: box.env.TMPDIR,
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
    });
    box.write(
      USER_SETTINGS,
      JSON.stringify({ ...settings, ...(allowsFreeHand && { skipDangerousModePermissionPrompt: true }) }),
    );
    const projects = trusted ? { [box.repo]: { hasTrustDialogAccepted: true } } : {};
    box.write(
      '../home/.claude.json',
      JSON.stringify({ hasCompletedOnboarding: true, hasSeenAutoDefaultNudge: true, projects }),
    );
    return [USER_SETTINGS];
  },
};
