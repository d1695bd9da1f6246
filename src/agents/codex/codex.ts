import * as z from 'zod';
import type { Adapter, Observed, Turn } from '../adapter.ts';
import { matching } from '../json-lines.ts';
import { leadIn } from '../prompts.ts';
import { asksPermission, dialog, ENDED, START_UP_MS, STILL_MS, WORKING, whileStarting } from '../turn-states.ts';
import { totalUsage } from '../usage.ts';
import { trustProblem } from './config.ts';
import { failureOf } from './failure.ts';
import { type LaunchRecord, launchCodex, readLaunchRecord } from './launch.ts';
import { findRollout, outsidePath, readRollout } from './rollout.ts';
import { readScreen } from './screen.ts';
import { stateFolders } from './state.ts';

const IN_SANDBOX = ['--sandbox', 'workspace-write', '--ask-for-approval', 'never'];
const NO_STATUS_LINE_MS = 10_000;

const eventSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.uuid(),
  transcript_path: z.string().nullish(),
  agent_id: z.string().nullish(),
  prompt: z.string().optional(),
  tool_name: z.string().optional(),
  tool_input: z.object({ command: z.string().optional() }).optional().catch(undefined),
});
type HookEvent = z.infer<typeof eventSchema>;

/** The lines of `codex exec --json`. */
const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.uuid() }),
  z.object({ type: z.literal('turn.completed') }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

export const codex: Adapter = {
  name: 'codex',
  programs: ['codex'],
  hasHooks: true,
  leadIn,
  // A last word that starts with @ or $ opens a list of completions, and Enter would pick from that.
  leadOut: ' ',
  launch: launchCodex,
  sandbox: stateFolders,

  observe(seen) {
    const events = [...matching(eventSchema, seen.events)];
    const sources = { events, ...readSources(seen, events) };
    const prompts = promptsIn(sources);
    return {
      state: stateOf(sources, prompts.length > 0, seen),
      session: prompts.at(-1)?.session ?? null,
      // The first prompt is the brief.
      typed: prompts.slice(seen.prompted ? 1 : 0).flatMap(({ text }) => text || []),
    };
  },

  usage(record) {
    const { entries } = readSources(record, matching(eventSchema, record.events));
    return totalUsage(entries.flatMap((entry) => (entry.type === 'token_usage_record' ? entry.usage : [])));
  },

  advice: {
    testedVersion: '0.177.3',
    otherBypasses: [['--yolo']],
    unattended: [
      {
        flags: IN_SANDBOX,
        allows: 'edits and commands in the worktree, in a sandbox with no network',
        isBypass: false,
      },
      {
        flags: [...IN_SANDBOX, '-c', 'sandbox_workspace_write.network_access=true'],
        allows: 'edits and commands in the worktree, in a sandbox with the network open',
        isBypass: false,
      },
      { flags: ['--dangerously-bypass-approvals-and-sandbox'], allows: 'anything, with no sandbox', isBypass: true },
    ],
    trustProblem,
  },
};

type Sources = ReturnType<typeof readSources> & { events: HookEvent[] };

/** What there is to go by besides the hook events: the launch record, the lines of output and the rollouts' entries. */
function readSources({ folder, output }: Pick<Observed, 'folder' | 'output'>, events: Iterable<HookEvent>) {
  const launch = readLaunchRecord(folder);
  const lines = [...matching(lineSchema, output ?? [])];
  if (!launch) return { launch, lines, entries: [] };
  // An attempt has several rollouts once the person has begun a new conversation.
  const named = new Set<string>();
  for (const { agent_id: subagent, transcript_path: path } of events) if (path && !subagent) named.add(path);
  const thread = lines.find((line) => line.type === 'thread.started')?.thread_id;
  const paths =
    named.size > 0 ? [...named].map((path) => outsidePath(launch, path)) : [findRollout(launch, thread) ?? []].flat();
  return { launch, lines, entries: paths.flatMap((path) => readRollout(path, launch.launchedMs)) };
}

/** A conversation can be resumed only if it has a rollout, which `--ephemeral` prevents. */
function promptsIn({ events, entries }: Sources): { text: string; session: string | null }[] {
  const recorded = entries.flatMap((entry) =>
    entry.type === 'item_completed'
      ? { text: entry.item.content.map(({ text }) => text).join(''), session: entry.thread_id }
      : [],
  );
  const hooked = events
    .filter((event) => event.hook_event_name === 'UserPromptSubmit' && !event.agent_id)
    .map((event) => ({ text: event.prompt ?? '', session: event.transcript_path ? event.session_id : null }));
  return hooked.length > recorded.length ? hooked : recorded;
}

function stateOf(sources: Sources, hasPrompt: boolean, seen: Observed): Turn['state'] {
  const { launch, events } = sources;
  const turn = turnIn(sources);
  if (launch?.isExec) return turn ?? WORKING;
  if (!turn || (seen.prompted && !hasPrompt && turn.kind === 'ended')) return beforeFirstPrompt(launch, seen);
  const { hasInput, isAsking } = readScreen(seen.screen);
  // After a turn Codex may offer another model. That holds up no task, but the person's next message would answer it.
  if (turn.kind !== 'working') return isAsking && launch?.isAdHoc ? dialog('has a question') : turn;

  // Another tool may start or finish while the dialog waits.
  const asked = events.findLast((event) => !event.hook_event_name.endsWith('ToolUse'));
  if (asked?.hook_event_name !== 'PermissionRequest') {
    return isAsking ? dialog('asks for permission, or has a question') : WORKING;
  }
  const isOtherDialog = asked === events.at(-1) && !hasInput && seen.screen !== '' && seen.stillMs >= STILL_MS;
  return isAsking || isOtherDialog ? asksPermission(`to use ${asked.tool_name}`, asked.tool_input?.command) : WORKING;
}

/** The rollout comes first: it ends a turn only after the person's own Stop hooks have let it end. */
function turnIn({ events, lines, entries }: Sources): Turn['state'] | null {
  const mark = entries.findLast(({ type }) => ['task_started', 'task_complete', 'turn_aborted'].includes(type));
  if (mark?.type === 'task_complete') return mark.error ? failureOf(mark.error, entries, mark) : ENDED;
  if (mark) return mark.type === 'turn_aborted' ? ENDED : WORKING;

  const line = lines.at(-1);
  if (line?.type === 'turn.failed') return failureOf(line.error, []);
  if (line) return line.type === 'turn.completed' ? ENDED : WORKING;
  const event = events.findLast((event) => !event.agent_id);
  if (!event) return null;
  return ['Stop', 'Interrupt'].includes(event.hook_event_name) ? ENDED : WORKING;
}

function beforeFirstPrompt(launch: LaunchRecord | null, seen: Observed): Turn['state'] {
  const { hasInput, hasStatusLine, isAsking, startUpDialog } = readScreen(seen.screen);
  if (isAsking) return dialog(startUpDialog ?? 'asks something before it starts');
  const isUp = hasStatusLine || (hasInput && seen.stillMs > NO_STATUS_LINE_MS);
  if (isUp && !seen.prompted) return ENDED;
  return isUp && launch?.isPasted && seen.stillMs <= START_UP_MS ? { kind: 'ready' } : whileStarting(seen);
}
