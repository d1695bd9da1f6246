import type { OutlineDelivery, OutlineTask } from '../../src/workflow/events.ts';
import { sandboxSchema } from '../../src/workflow/state/sandbox.ts';
import type { AgentSpec, CheckResult, Settings } from '../../src/workflow/state.ts';

export const PLAN = '/repo/plan.md';

export const SEED = {
  id: 'run',
  repo: '/repo',
  name: 'plan.md',
  topic: 'plan',
  base: { name: 'main', commit: 'base' },
  worktrees: '/worktrees',
  remarks: [],
  is_fresh: false,
  auto_gate: false,
};

export type Draft = Partial<OutlineTask> & { title: string };

export function agent(command: string): AgentSpec {
  return { command, argv: [command], env: {}, adapter: 'generic' };
}

export function settingsWith(changes: Partial<Settings> = {}): Settings {
  const program = agent('agent');
  return {
    agents: { implementing: program, verifying: program, spec_review: program, quality_review: program },
    fallbacks: {},
    escalation: null,
    budget: {},
    fast: false,
    parallel: null,
    parallel_checks: 2,
    marks_progress: false,
    look_ahead: 0,
    retry_seconds: 60,
    keep_awake: true,
    auto_verify: true,
    verify_prompt: null,
    verify: [],
    setup: [],
    reviews: ['spec', 'quality'],
    task_gate_mode: 'gated',
    fix_gate_mode: 'gated',
    max_fix_rounds: 3,
    commit_style: 'plan',
    final_review: false,
    clean_check: true,
    verify_delivery: [],
    format: [],
    alerts: {},
    protected_paths: [],
    tracking_file: false,
    after_pr: 'ask',
    context: 'task',
    push_remote: null,
    pr_remote: null,
    forge: null,
    forge_url: null,
    pr_command: null,
    watch_seconds: 30,
    trusted_bots: [],
    command_timeout_seconds: 60,
    idle_timeout_seconds: 60,
    sandbox: sandboxSchema.parse({}),
    ...changes,
  };
}

/** Numbers the tasks as reading a plan would. */
export function outline(drafts: readonly Draft[]): OutlineTask[] {
  const ids = drafts.map((draft, index) => draft.id ?? String(index + 1));
  return drafts.map((draft, index) => {
    const use = ids.slice(0, index + 1).filter((id) => id === ids[index]).length;
    return {
      group: null,
      section: null,
      fingerprint: `text of ${draft.title}`,
      paths: [],
      writes_files: false,
      checks: [],
      outward: [],
      to_verify: [],
      ends_red: false,
      reviews: null,
      marked_done: false,
      hold: null,
      batch: null,
      depends_on: [],
      needs: null,
      chain: 0,
      ...draft,
      id: ids[index],
      address: use > 1 ? `${ids[index]}@${use}` : ids[index],
      occurrence: drafts.slice(0, index + 1).filter(({ title }) => title === draft.title).length,
    };
  });
}

export function checkResult(check: Pick<CheckResult, 'command' | 'scope'>, passed: boolean): CheckResult {
  return { ...check, passed, ending: `exit status ${passed ? 0 : 1}`, tail: '', log: 'check.log' };
}

/** With no tasks.json, so that each section is blocked by the one before. */
export function deliveriesOf(tasks: readonly OutlineTask[]): OutlineDelivery[] {
  const ids = [...new Set(tasks.flatMap(({ section }) => section ?? []))];
  if (ids.length === 0) return [{ id: '1', section: null, title: 'Plan', tracked: null }];
  return ids.map((id) => ({ id, section: `PR ${id}: Section`, title: `Section ${id}`, tracked: null }));
}
