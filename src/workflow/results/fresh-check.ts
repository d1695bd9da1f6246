import { bullets, count, paragraphs, shortId, someOf } from '../../text/words.ts';
import type { Change } from '../change.ts';
import { tasksOf } from '../delivery/deliveries.ts';
import { isInstalled } from '../delivery/fresh-check.ts';
import type { JobResult } from '../events.ts';
import { jobErrorQuestion } from '../questions/delivery.ts';
import type { CheckResult, Delivery, Job, Run } from '../state.ts';
import { addFreshFix } from '../task/extra-tasks.ts';
import { forcedOf } from '../task/overrides.ts';
import { checkList, failures } from '../wording.ts';

export function freshChecked(
  change: Change,
  job: Job,
  delivery: Delivery,
  result: JobResult & { kind: 'fresh_checked' },
) {
  const { run } = change;
  const { checks, outdated, lacking } = result;
  const failed = checks.filter(({ passed }) => !passed);
  const excused = failed.filter(({ command }) => outdated.includes(command) || mayFail(run, delivery, command));
  const blocking = failed.filter((check) => !excused.includes(check));
  const where = `${delivery.branch} at ${shortId(delivery.tip ?? '')}`;
  if (blocking.length === 0) {
    const commandsOf = (some: readonly CheckResult[]) => some.map(({ command }) => command);
    const passed = commandsOf(checks.filter((check) => check.passed));
    run.job = null;
    delivery.fresh = { commit: delivery.tip ?? '', passed, failed: commandsOf(failed) };
    const text =
      failed.length === 0
        ? `In a fresh worktree of ${where}, ${count(passed.length, 'check')} passed.`
        : `In a fresh worktree of ${where}, these fail, as you allowed or since a later commit: ${failures(failed)}`;
    change.record(failed.length === 0 ? 'delivery' : 'warning', null, text, checkList(checks));
    return;
  }

  const evidence = paragraphs(
    `Checks fail on ${where} in a fresh worktree, as they would in a clone:\n${checkList(blocking)}`,
    lacking.length > 0 &&
      `Where the tasks were checked, there were also these, which no commit holds:\n${bullets(lacking)}`,
  );
  const installed = lacking.filter(isInstalled);
  const hasTried = tasksOf(run, delivery).some(({ extra }) => extra?.from === 'fresh_check');
  const mayFix = run.settings.max_fix_rounds > 0 && !hasTried && !delivery.errand;
  if (mayFix && lacking.length > 0 && installed.length === 0) {
    run.job = null;
    const text = `Checks fail on ${where} in a fresh worktree, which lacks ${someOf(lacking, 5)}: ${failures(blocking)}`;
    change.record('warning', null, text, evidence);
    addFreshFix(change, delivery, evidence);
    return;
  }
  change.ask(null, jobErrorQuestion(job, delivery, paragraphs(evidence, cures(run, delivery, installed))), job);
}

/** The project's checks were not passing when the last task was committed, and the person or the plan allowed that. */
function mayFail(run: Run, delivery: Delivery, command: string): boolean {
  const last = tasksOf(run, delivery).findLast(({ commit }) => commit);
  const isAllowed = delivery.deferred || last?.ends_red || forcedOf(last?.overrides ?? []).length > 0;
  return Boolean(isAllowed) && run.settings.verify.includes(command);
}

function cures({ settings }: Run, { id, section, branch }: Delivery, installed: readonly string[]): string {
  const what = installed.length > 0 ? someOf(installed, 3) : settings.setup.length === 0 && 'something installed';
  return [
    what && `If they need ${what}, add its command to "setup" in the config, then retry.`,
    `${what ? 'Or have' : 'Have'} an agent mend it: klique fix${section === null ? '' : ` ${id}`} --text "..."`,
    `Or commit a fix yourself on ${branch}, then retry. "clean_check": false in the config turns this check off.`,
  ]
    .filter(Boolean)
    .join('\n');
}
