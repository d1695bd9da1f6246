import { join } from 'node:path';
import { type ProgramContext, programFor } from '../../agents/programs.ts';
import { fallbackFor, namedProgram } from '../../agents/stand-ins.ts';
import { forgeSettingsOf } from '../../project/config/forge-settings.ts';
import type { PlanFile } from '../../project/plans/load.ts';
import { topicOfPlan } from '../../project/plans/reading.ts';
import { readTextFile } from '../../project/trackers/editing/text-file.ts';
import { type GateMode, gateModeIn, trackingPath } from '../../project/trackers/tracking-file.ts';
import type { Settings } from '../../workflow/state.ts';

const STAGES = ['implementing', 'verifying', 'spec_review', 'quality_review'] as const;
const TRACKED_FORMATS = ['local-markdown', 'backlog-md'];

/** The config as a run keeps it, with every default and program resolved. */
export function settingsOf(file: PlanFile, context: ProgramContext): Settings {
  const { config, repo } = context;
  const gate = file.plan.groups.some(({ kind }) => kind === 'pr') ? 'auto' : 'gated';
  const isTracked = config.tracking_file ?? TRACKED_FORMATS.includes(file.plan.format ?? '');
  const name = trackingPath(topicOfPlan(file));
  const tracking = isTracked ? readTextFile(join(repo, name), name) : null;
  return {
    agents: {
      implementing: programFor('implementing', context),
      verifying: programFor('verifying', context),
      spec_review: programFor('spec_review', context),
      quality_review: programFor('quality_review', context),
    },
    fallbacks: Object.fromEntries(
      STAGES.flatMap((stage) => fallbackFor(stage, context).map((agent) => [stage, agent])),
    ),
    escalation: config.escalate_to === undefined ? null : namedProgram('escalate_to', config.escalate_to, context),
    parallel: config.parallel,
    look_ahead: config.look_ahead,
    budget: config.budget,
    retry_seconds: config.retry_seconds,
    keep_awake: config.keep_awake,
    auto_verify: config.auto_verify,
    verify_prompt: config.verify_prompt ?? null,
    verify: config.verify,
    setup: config.setup,
    reviews: config.reviews,
    task_gate_mode: gateOf(tracking && gateModeIn(tracking.text, name), config.task_gate_mode ?? gate),
    fix_gate_mode: config.fix_gate_mode ?? gate,
    max_fix_rounds: config.max_fix_rounds,
    commit_style: config.commit_style,
    // A key that is undefined would differ from the stored state, and a new engine would have to save on a full disk.
    ...(config.commit_template !== undefined && { commit_template: config.commit_template }),
    final_review: config.final_review,
    clean_check: config.clean_check,
    tracking_file: isTracked,
    after_pr: config.after_pr,
    context: config.context,
    ...forgeSettingsOf(config),
    command_timeout_seconds: config.command_timeout_seconds,
    idle_timeout_seconds: config.idle_timeout_seconds,
    ...(config.notify_command && {
      notify: { command: config.notify_command, from_repo: config.fromRepo.includes('notify_command') },
    }),
    desktop_notifications: config.desktop_notifications,
  };
}

/** The tracking file has no word for `deferred`, and klique itself writes `gated` there for it. */
function gateOf(tracked: GateMode | null, configured: Settings['task_gate_mode']): Settings['task_gate_mode'] {
  return tracked === 'gated' && configured === 'deferred' ? configured : (tracked ?? configured);
}
