import { existsSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { enginePid } from '../../src/client/connection/connection.ts';
import { testBox } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';

const SPIN = `while :; do for mark in - / '|'; do printf '\\rThinking %s' "$mark"; sleep 0.1; done; done`;
const CHATTER = 'while :; do for word in one two three; do echo "$word $(date +%s)"; sleep 0.1; done; done';
const QUICK = { reviews: [], idle_timeout_seconds: 2 };
const SESSION = '3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b';
const asClaude = (stage) => ({
  profiles: { own: { program: 'agent', adapter: 'claude' } },
  phase_roles: { [stage]: 'own' },
});
const hook = (name, fields) =>
  `echo '${JSON.stringify({ hook_event_name: name, session_id: SESSION, ...fields })}' | "$KLIQUE_BIN" hook`;

function plannerBox(planner, config) {
  const box = testBox({
    plan: null,
    config,
    agent: { planner: `put() { cp "$BOX/good.md" docs/plans/parts/plan.md; }\n${planner}` },
  });
  box.write('../good.md', plan('## PR 1: First', task(1), '→ Open PR: "One"'));
  return box;
}

test.each([[[]], [['--headless']]])('an agent that reports and then prints without end is taken: %j', async (flags) => {
  const box = testBox({ config: QUICK, agent: { implementer: `work; complete; ${CHATTER}` } });
  await box.expectExit(0, 'run', '--yes', ...flags);
  expect([box.calls(), box.commits()]).toEqual([['implementer 1'], ['feat: part 1']]);
});

test.each([[[]], [['--headless']]])('an agent that hangs under a spinner is nudged: %j', async (flags) => {
  const box = testBox({ config: QUICK, agent: { 'implementer 1 1': SPIN } });
  await box.expectExit(0, 'run', '--yes', ...flags);
  expect(box.brief('implementer 1 2')).toContain('showed no activity');
});

test('a planner under a spinner is given up when it has no report, and taken when it has', async () => {
  const box = plannerBox(`put; [ $N = 1 ] || complete; ${SPIN}`, QUICK);
  expect((await box.expectExit(1, 'plan', 'new', 'parts')).stdout).toContain('has shown no activity for 2 s');
  expect((await box.expectExit(0, 'plan', 'new', 'parts')).stdout).toContain('Wrote docs/plans/parts/plan.md');
});

test.each([
  ['server_error', 0, 3, /API error.*It goes on at[\s\S]*Wrote docs/],
  ['authentication_failed', 1, 1, /was refused its login/],
])("a planner's %s makes plan new exit %i after %i attempts", async (error, code, attempts, output) => {
  const box = plannerBox(
    `echo "$*" > "$BOX/args"; ${hook('UserPromptSubmit')}
    if [ $N = 3 ]; then put; complete; else ${hook('StopFailure', { error })}; hang; fi`,
    { ...asClaude('planning'), retry_seconds: 1 },
  );
  expect((await box.expectExit(code, 'plan', 'new', 'parts')).stdout).toMatch(output);
  expect([box.calls().length, box.read('../args').includes(`--resume ${SESSION}`)]).toEqual([attempts, attempts > 1]);
});

test("200 MB from a headless agent fill neither the disk nor the engine's memory, and its last words count", async () => {
  const box = testBox({
    config: { reviews: [], ...asClaude('implementing') },
    agent: {
      implementer: `dirname "$KLIQUE_BRIEF" > "$BOX/folder"; echo first
        yes '{"type":"assistant"}' | head -c 100000000; yes x | tr -d '\\n' | head -c 100000000 >&2
        mark printed; await go; echo; echo '{"type":"result","is_error":true,"result":"No credit"}'; exit 1`,
    },
  });
  const question = box.question('--yes', '--headless');
  await box.marked('printed');
  const logs = ['stdout.log', 'stderr.log'].map((name) => `${box.read('../folder').trim()}/${name}`);
  await box.until('short logs', () => logs.every((path) => statSync(path).size <= 24 * 2 ** 20));
  box.mark('go');
  expect((await question).text).toContain('ended with an error: No credit');
  expect(box.read(logs[0]).slice(0, 6)).toBe('first\n');
  const status = `/proc/${await enginePid(box.home)}/status`;
  // Only Linux tells a process's peak.
  if (existsSync(status))
    expect(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(status, 'utf8'))[1])).toBeLessThan(200 * 1024);
});
