import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';
import { isAlive } from '../support/until.ts';

const NO_REVIEWS = { reviews: [] };

describe('the protocol', () => {
  test("an agent gets its variables, the run's environment and a line that points to its brief", async () => {
    const secret = `s3cret 'with' "quotes"\nand $(lines) ${'x'.repeat(100_000)}`;
    const outerSession = { CLAUDE_CODE_CHILD_SESSION: '1', CLAUDECODE: '1', CODEX_THREAD_ID: 'a', GEMINI_CLI: '1' };
    const box = testBox({
      config: NO_REVIEWS,
      env: { API_TOKEN: secret, TMUX: '/not/a/socket,1,0', ...outerSession, CLAUDE_CODE_USE_BEDROCK: '1' },
      agent: {
        implementer: `node -e 'fs.writeFileSync(process.env.BOX + "/seen", JSON.stringify({ env: process.env, cwd: process.cwd(), args: process.argv.slice(1) }))' "$@"
          mark working; await go; work; complete`,
      },
    });
    const run = box.klique('run', '--yes');
    await box.marked('working');
    const { env, cwd, args } = JSON.parse(box.read('../seen'));
    expect(env).toMatchObject({ API_TOKEN: secret, KLIQUE_ROLE: 'implementer', KLIQUE_TASK: '1' });
    expect(['TMUX', ...Object.keys(outerSession)].filter((name) => name in env)).toEqual([]);
    expect(env.CLAUDE_CODE_USE_BEDROCK).toBe('1');
    expect(cwd).toBe(await box.worktree());
    expect(args).toEqual([expect.stringContaining(env.KLIQUE_BRIEF)]);

    const stored = readdirSync(box.home.folder, { recursive: true }).map((path) => join(box.home.folder, path));
    for (const path of stored.filter((file) => statSync(file).isFile()))
      expect(readFileSync(path, 'utf8')).not.toContain('s3cret');
    expect(box.tmux('show-environment', '-g')).not.toContain('s3cret');
    expect(statSync(box.home.folder).mode & 0o777).toBe(0o700);
    box.mark('go');
    expect((await run).code).toBe(0);
  });

  test('profiles pick the program for each stage, and all of them follow each other in one tmux session', async () => {
    const box = testBox({
      config: {
        profiles: {
          builder: { program: 'COLOUR=red spy "two words"', flags: ['--file={brief}'] },
          critic: { program: 'spy', flags: ['{prompt}', 'last'] },
        },
        phase_roles: { implementing: 'builder', spec_review: 'critic', quality_review: 'missing' },
      },
    });
    box.program(
      'spy',
      `printf '%s|' "$KLIQUE_ROLE" "$COLOUR" "$@" >> "$BOX/spied"; echo >> "$BOX/spied"
       tmux -S "${box.home.tmuxSocket}" list-panes -a -F '#{session_id} #{pane_id}' >> "$BOX/panes"; exec agent`,
    );
    const { stdout } = await box.expectExit(0, 'run', '--yes', '-p', 'spy default');
    expect(box.read('../spied').trimEnd().split('\n')).toEqual([
      expect.stringMatching(/^implementer\|red\|two words\|--file=\/.*brief\.md\|$/),
      expect.stringMatching(/^spec-reviewer\|\|Read .*brief\.md.*\|last\|$/),
      expect.stringMatching(/^quality-reviewer\|\|default\|Read .*\|$/),
    ]);
    expect(box.read('../panes')).toBe('$0 %0\n'.repeat(3));
    expect(stdout).toContain('"missing", which is no profile');
  });

  test('klique report refuses a status of the wrong role at once, and is of no use outside an attempt', async () => {
    const box = testBox({
      config: NO_REVIEWS,
      agent: { implementer: 'work; report approved 2> "$BOX/refusal" || report complete' },
    });
    await box.expectExit(0, 'run', '--yes');
    expect(box.read('../refusal')).toContain('Use one of: complete, blocked, failed');
    expect((await box.expectExit(2, 'report', 'complete')).stderr).toContain('KLIQUE_REPORT is not set');
  });

  test('a stage lasts while an agent that has reported is still printing', async () => {
    const box = testBox({
      config: NO_REVIEWS,
      agent: { implementer: 'complete; for i in $(seq 30); do echo "line $i"; sleep 0.1; done; work' },
    });
    await box.expectExit(0, 'run', '--yes');
    expect(box.calls()).toEqual(['implementer 1']);
  });
});

describe('an agent that misbehaves', () => {
  test('by exiting 0 with no report is reminded twice, and then becomes a question', async () => {
    const box = testBox({ agent: { implementer: 'work; echo "All done! TASK COMPLETE"' } });
    expect(await box.question('--yes')).toMatchObject({ kind: 'blocked', text: expect.stringContaining('no report') });
    expect(box.calls()).toEqual(Array(3).fill('implementer 1'));
    expect(box.brief('implementer 1 1')).not.toContain('Reminder');
    expect(box.brief('implementer 1 3')).toContain('Reminder');
    expect(box.commits()).toEqual([]);
  });

  test('with a malformed report is told what is wrong with it', async () => {
    const box = testBox({
      config: { reviews: ['combined'] },
      agent: {
        'implementer 1 1': `work; say '{"status": "comp'`,
        'implementer 1 2': `say '{"status":"complete","issues":"none"}'`,
        'reviewer 1 1': 'complete',
        'reviewer 1 2': 'yes | head -c 1100000 > "$KLIQUE_REPORT"',
      },
    });
    await box.expectExit(0, 'run', '--yes');
    expect(box.brief('implementer 1 2')).toContain('Your report is not valid JSON');
    expect(box.brief('implementer 1 3')).toContain('Your report has a bad "issues"');
    expect(box.brief('reviewer 1 2')).toContain('has no "status" out of approved, needs-changes');
    expect(box.brief('reviewer 1 3')).toContain('over the limit of 1 MB');
    expect(box.commits()).toHaveLength(1);
  });

  test('by crashing becomes a question with its last output, and its half-written file reaches no commit', async () => {
    const box = testBox({
      plan: planOf(2),
      agent: {
        'implementer 1': 'echo half > half.txt; echo "out of cheese"; exit 7',
        'spec-reviewer 2 1': 'kill -9 $$',
      },
    });
    expect((await box.question('--yes')).text).toMatch(/the implementer exited with status 7[\s\S]*out of cheese/);
    await box.answer('skip');
    expect(await box.question()).toMatchObject({
      kind: 'blocked',
      task: '2',
      text: expect.stringContaining('spec reviewer exited with status 137'),
    });
    await box.answer('retry');
    await box.expectExit(1, 'run');
    expect(box.filesOf(BRANCH)).toEqual(['task-2.txt']);
    expect(box.calls().filter((call) => call === 'implementer 2')).toHaveLength(1);
  });

  test('by ignoring SIGTERM is killed before the checks, with its children and daemons', async () => {
    const box = testBox({
      config: { ...NO_REVIEWS, task_gate_mode: 'gated' },
      agent: {
        implementer: `trap '' TERM HUP; stubborn child & (node -e "child_process.spawn('stubborn', ['daemon'], { detached: true, stdio: 'ignore' }).unref()"); await child; await daemon; mark agent; work; complete; hang`,
      },
    });
    box.program('stubborn', `trap '' TERM HUP; mark "$1"; hang`);
    expect((await box.question('--yes', '--gate', 'gated')).kind).toBe('task_gate');
    for (const name of ['agent', 'child', 'daemon']) expect(isAlive(await box.marked(name)), name).toBe(false);
  });

  test('by not existing is refused before anything is made, and is a question when it vanishes later', async () => {
    const box = testBox({
      config: { profiles: { critic: { program: 'critic' } }, phase_roles: { spec_review: 'critic' } },
    });
    const { stderr } = await box.expectExit(2, 'run', '--yes');
    expect(stderr).toMatch(/The spec reviewer's program, critic, was not found on PATH\.\nInstall it/);
    expect(box.git('branch', '--list', 'klique/*')).toBe('');

    box.program('critic', 'approve');
    box.script({ implementer: 'rm "$BOX/bin/critic"; work; complete' });
    expect((await box.question('--yes')).text).toMatch(/could not be started[\s\S]*critic: not found/);
  });

  test('by going silent gets one nudge and then becomes a question, which closes when it goes on', async () => {
    const box = testBox({
      config: { ...NO_REVIEWS, idle_timeout_seconds: 1 },
      agent: { implementer: 'await go; work; complete' },
    });
    expect((await box.question('--yes')).text).toContain('has shown no activity for 1 s');
    box.mark('go');
    await box.until('the commit', async () => (await box.tasks())[0].commit);
    expect(box.calls()).toEqual(['implementer 1', 'implementer 1']);
    expect(box.brief('implementer 1 2')).toContain('showed no activity');
  });
});

describe('a person at the pane', () => {
  test('who types holds the task until they detach, and their words reach the reviewers', async () => {
    const box = testBox({
      agent: { 'implementer 1 1': 'echo ready; read -r words; work; complete; mark reported' },
    });
    const run = box.klique('run', '--yes');
    await box.until('the implementer', () => box.calls().length > 0);
    const terminal = box.terminal('klique attach');
    await terminal.sees('ready');
    terminal.type('make it purple');
    const pid = await box.marked('reported');
    await box.until(
      'the agent to end and the task to be held',
      async () => !isAlive(pid) && (await box.tasks())[0].held,
    );
    // A new engine looks at the finished agent at once, so this shows that the hold is what keeps it waiting.
    const killed = await box.killEngine();
    await box.until('the next engine', async () => ![null, killed].includes((await box.status()).engine.pid));
    expect((await box.tasks())[0]).toMatchObject({ phase: 'implementing', held: true });

    terminal.press('C-q');
    await terminal.sees('[exit 0]');
    expect((await run).code).toBe(0);
    expect(await box.log('1')).toMatch(/held while you type[\s\S]*no longer held[\s\S]*reports complete/);
    expect(box.brief('spec-reviewer 1 1')).toMatch(/Amendments from the person[\s\S]*make it purple/);
    expect(box.brief('quality-reviewer 1 1')).toContain('make it purple');
  });

  test('who only watches holds nothing', async () => {
    const box = testBox({ agent: { implementer: 'echo ready; mark working; await go; work; complete' } });
    const run = box.klique('run', '--yes');
    await box.marked('working');
    await box.terminal('klique attach 1').sees('ready');
    box.mark('go');
    expect((await run).code).toBe(0);
  });

  test("answers the agent's own dialog there; klique only says how to attach", async () => {
    const box = testBox({
      config: NO_REVIEWS,
      agent: { implementer: 'printf "Delete the cache? [y/N] "; read -r reply; echo "$reply" > task-1.txt; complete' },
    });
    expect(await box.question('--yes')).toMatchObject({
      kind: 'attention',
      text: expect.stringContaining('klique attach 1'),
    });
    await box.expectExit(2, 'answer', 'yes');

    const terminal = box.terminal('klique run');
    await terminal.sees('attach >');
    terminal.type('attach');
    await terminal.sees('Ctrl-Q detaches');
    terminal.type('nope');
    await box.until('the question to close', async () => (await box.status()).questions.length === 0);
    terminal.press('C-q');
    await terminal.sees('[exit 0]');
    expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('nope');
  });
});
