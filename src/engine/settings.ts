import { type ProgramContext, programFor } from '../agents/programs.ts';
import type { Plan } from '../plan/model.ts';
import type { Settings } from '../workflow/state.ts';

/** The config as a run keeps it, with every default and program resolved. */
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
    notify: config.notify_command
      ? { command: config.notify_command, from_repo: config.fromRepo.includes('notify_command') }
      : undefined,
    desktop_notifications: config.desktop_notifications,
  };
}
