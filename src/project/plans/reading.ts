import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { groupLabel } from '../../plan/group-label.ts';
import { topicOf } from '../../plan/topic.ts';
import { oneLine } from '../../text/printable.ts';
import type { OutlineDelivery } from '../../workflow/events.ts';
import type { Flags } from '../../workflow/state.ts';
import { readTasksJson, tasksJsonPath } from '../trackers/tasks-json/tasks-json.ts';
import type { PlanContext, PlanFile } from './load.ts';
import { sectionsOf } from './outline.ts';

/** How a run reads its plan. */
export function planContext(repo: string, flags: Flags, allowChecks: readonly string[]): PlanContext {
  return {
    repo,
    repoName: basename(repo),
    allowChecks,
    folder: flags.folder,
    unit: flags.items ? 'item' : 'group',
    optional: flags.optional ?? false,
    isEarlierReading: flags.earlier_reading,
  };
}

export function topicOfPlan({ plan, path }: PlanFile): string {
  return plan.topic ?? topicOf(path);
}

/** The plan's deliveries, without what tasks.json says about them. */
export function deliveriesOf(file: PlanFile): OutlineDelivery[] {
  const sections = sectionsOf(file.plan).map((group) => ({
    id: group.id,
    section: groupLabel(group),
    title: oneLine(group.prTitle || group.title || groupLabel(group)),
    tracked: null,
  }));
  const whole = oneLine(file.plan.title ?? '');
  const title =
    (file.plan.oneOff ? whole : whole.replace(/(?<=\w)[\s:—–-]*(implementation )?plan$/i, '')) || topicOfPlan(file);
  return sections.length > 0 ? sections : [{ id: '1', section: null, title, tracked: null }];
}

/** Throws when tasks.json is there and cannot be used. */
export function readTrackedDeliveries(file: PlanFile, repo: string): OutlineDelivery[] {
  const deliveries = deliveriesOf(file);
  const sections = sectionsOf(file.plan);
  if (sections.length === 0 || !existsSync(tasksJsonPath(file.path))) return deliveries;
  const entries = readTasksJson(file.path, repo, sections);
  return deliveries.map((delivery) => {
    const entry = entries.find(({ id }) => id === delivery.id);
    return { ...delivery, tracked: entry ? { blocked_by: entry.blockedBy, marked: entry.status } : null };
  });
}
