import { createHash } from 'node:crypto';
import { batchesOf } from '../../plan/graph/batches.ts';
import { chainsOf } from '../../plan/graph/chains.ts';
import { needsOf } from '../../plan/graph/needs.ts';
import { groupLabel } from '../../plan/group-label.ts';
import type { Group, Plan } from '../../plan/model.ts';
import { writesFiles } from '../../plan/task/files.ts';
import type { OutlineTask } from '../../workflow/events.ts';

/** What the workflow needs of a plan. The text itself stays out of the state. */
export function outlineOf(plan: Plan): OutlineTask[] {
  const needs = needsOf(plan);
  const chains = chainsOf(needs);
  const seen = new Map<string, number>();
  const batches = batchesOf(plan);
  const header = hashOf(plan.header);
  const preambles = plan.groups.map(({ preamble }) => hashOf(preamble));
  return plan.tasks.map((task, index) => {
    const occurrence = (seen.get(task.title) ?? 0) + 1;
    seen.set(task.title, occurrence);
    const group = task.group === null ? undefined : plan.groups[task.group];
    return {
      id: task.id,
      address: task.address,
      title: task.title,
      occurrence,
      group: group ? groupLabel(group) : null,
      section: group?.kind === 'pr' ? group.id : null,
      fingerprint: hashOf(task.text.replace(/^.*/, '')),
      context: header + (task.group === null ? '' : preambles[task.group]),
      paths: task.files.map(({ path }) => path),
      writes_files: writesFiles(task),
      checks: task.checks,
      outward: task.outward,
      ends_red: task.endsRed,
      to_verify: task.toVerify ?? [],
      reviews: task.reviews ?? null,
      marked_done: task.done,
      hold: task.hold,
      batch: batches[index] ?? null,
      depends_on: task.dependsOn,
      needs: needs[index]?.isListed
        ? needs[index].links.map(({ index: at, kind, via }) => ({ address: plan.tasks[at]?.address ?? '', kind, via }))
        : null,
      chain: chains[index] ?? 0,
    };
  });
}

/** Ticking a box or changing line ends does not make it another text. */
function hashOf(text: string): string {
  const words = text
    .replace(/\[[xX]\]/g, '[ ]')
    .replace(/\s+/g, ' ')
    .trim();
  return words && createHash('sha256').update(words).digest('hex').slice(0, 12);
}

/** The plan's PR sections. A number that is used again goes on with the same section. */
export function sectionsOf(plan: Plan): Group[] {
  const sections = new Map<string, Group>();
  for (const group of plan.groups.filter(({ kind }) => kind === 'pr')) {
    const first = sections.get(group.id) ?? group;
    sections.set(group.id, { ...first, prTitle: group.prTitle ?? first.prTitle });
  }
  const hasTasks = plan.tasks.some(({ group }) => group !== null && plan.groups[group]?.kind === 'pr');
  return hasTasks ? [...sections.values()] : [];
}
