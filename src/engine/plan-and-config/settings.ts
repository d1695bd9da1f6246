import { join } from 'node:path';
import { fallbackFor, namedProgram } from '../../agents/fallbacks.ts';
import { type ProgramContext, programFor } from '../../agents/programs.ts';
import { forgeSettingsOf } from '../../project/config/forge-settings.ts';
import type { PlanFile } from '../../project/plans/load.ts';
import { topicOfPlan } from '../../project/plans/reading.ts';
import { readTextFile } from '../../project/trackers/editing/text-file.ts';
import { INDEXED_FORMATS } from '../../project/trackers/trackers.ts';
import { type GateMode, gateModeIn, trackingPath } from '../../project/trackers/tracking-file.ts';
import { agentStage, settingsSchema } from '../../workflow/state/settings.ts';
import type { Settings } from '../../workflow/state.ts';

/** The config as a run keeps it, with every default and program resolved. */
export function settingsOf(file: PlanFile, context: ProgramContext, isQueued: boolean): Settings {
  const { config, repo } = context;
  const gate = isQueued || file.plan.groups.some(({ kind }) => kind === 'pr') ? 'auto' : 'gated';
  const isTracked = !file.plan.oneOff && (config.tracking_file ?? INDEXED_FORMATS.includes(file.plan.format ?? ''));
  const name = trackingPath(topicOfPlan(file));
  const tracking = isTracked ? readTextFile(join(repo, name), name) : null;
  const { notify_command: command } = config;
  // The schema takes from the config each key that a run keeps as it is.
  return settingsSchema.parse({
    ...config,
    ...forgeSettingsOf(config),
    agents: Object.fromEntries(agentStage.options.map((stage) => [stage, programFor(stage, context)])),
    fallbacks: Object.fromEntries(
      agentStage.options.flatMap((stage) => fallbackFor(stage, context).map((agent) => [stage, agent])),
    ),
    escalation: config.escalate_to === undefined ? null : namedProgram('escalate_to', config.escalate_to, context),
    verify_prompt: config.verify_prompt ?? null,
    task_gate_mode: gateOf(tracking && gateModeIn(tracking.text, name), config.task_gate_mode ?? gate),
    fix_gate_mode: config.fix_gate_mode ?? gate,
    tracking_file: isTracked,
    marks_progress: isTracked || file.plan.format !== null,
    // A key that is undefined would differ from the stored state, and a new engine would have to save on a full disk.
    ...(command && { notify: { command, from_repo: config.fromRepo.includes('notify_command') } }),
  });
}

/** The tracking file has no word for `deferred`, and klique itself writes `gated` there for it. */
function gateOf(tracked: GateMode | null, configured: Settings['task_gate_mode']): Settings['task_gate_mode'] {
  return tracked === 'gated' && configured === 'deferred' ? configured : (tracked ?? configured);
}
