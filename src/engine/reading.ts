import { createHash } from 'node:crypto';
import { type ProgramContext, programFor } from '../agents/programs.ts';
import { writesFiles } from '../plan/files.ts';
import { groupLabel } from '../plan/group-label.ts';
import type { Plan } from '../plan/model.ts';
import type { OutlineTask } from '../workflow/events.ts';
import type { Settings } from '../workflow/state.ts';

/** What the workflow needs of a plan. The text itself stays out of the state. */
export function outlineOf(plan: Plan): OutlineTask[] {
  const seen = new Map<string, number>();
  return plan.tasks.map((task) => {
    const occurrence = (seen.get(task.title) ?? 0) + 1;
    seen.set(task.title, occurrence);
    const group = task.group === null ? undefined : plan.groups[task.group];
    const body = task.text.replace(/^.*/, '').trim();
    return {
      id: task.id,
      address: task.address,
      title: task.title,
      occurrence,
      group: group ? groupLabel(group) : null,
      section: group?.kind === 'pr' ? group.id : null,
      fingerprint: body && createHash('sha256').update(body).digest('hex').slice(0, 12),
      paths: task.files.map(({ path }) => path),
      writes_files: writesFiles(task),
      checks: task.checks,
      outward: task.outward,
      ends_red: task.endsRed,
      marked_done: task.done,
    };
  });
}

export function settingsOf(plan: Plan, context: ProgramContext): Settings {
  const { config } = context;
  const gate = plan.groups.some(({ kind }) => kind === 'pr') ? 'auto' : 'gated';
  return {
    agents: {
      implementing: programFor('implementing', context),
      verifying: programFor('verifying', context),
      spec_review: programFor('spec_review', context),
      quality_review: programFor('quality_review', context),
    },
    auto_verify: config.auto_verify,
    verify_prompt: config.verify_prompt ?? null,
    verify: config.verify,
    setup: config.setup,
    reviews: config.reviews,
    task_gate_mode: config.task_gate_mode ?? gate,
    fix_gate_mode: config.fix_gate_mode ?? gate,
    max_fix_rounds: config.max_fix_rounds,
    commit_style: config.commit_style,
    command_timeout_seconds: config.command_timeout_seconds,
    idle_timeout_seconds: config.idle_timeout_seconds,
  };
}
