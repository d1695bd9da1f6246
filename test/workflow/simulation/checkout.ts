import type { Reading } from '../../../src/workflow/events.ts';
import type { Settings, TaskFacts } from '../../../src/workflow/state.ts';
import { agent, type Draft, deliveriesOf, outline, settingsWith } from '../facts.ts';
import type { Random } from './random.ts';

export const EDITS = [
  'add',
  'remove',
  're-add',
  'reorder',
  'renumber',
  'retitle',
  'rewrite',
  'replace',
  'mark',
  'new check',
  'config',
] as const;

/** Who a task really is. It rides in a field that the workflow only shows, so matching cannot lean on it. */
export function soulOf(task: Pick<TaskFacts, 'outward'>): string {
  return task.outward[0];
}

/** The plan and the config in the person's checkout, and the ways in which they edit them. */
export class Checkout {
  /** Two edits between readings can make a plan whose history nobody could tell, so there is one at a time. */
  isUnread = false;
  removed: TaskFacts[] = [];
  private tasks: Draft[] = [];
  private settings: Settings;
  private serial = 0;

  constructor(private readonly random: Random) {
    const heading = random.pick(['Phase', 'PR', null]);
    let part = 1;
    for (let left = 1 + random.below(4); left > 0; left--) {
      const id = String(random.chance(0.2) ? 1 : this.tasks.length + 1);
      const task = { ...this.newTask(), id, group: heading && `${heading} ${part}` };
      const last = this.tasks.at(-1);
      if (last && random.chance(0.25)) {
        task.title = last.title;
        // Such as a "Run the tests" that ends each phase.
        if (last.group !== task.group) Object.assign(task, { fingerprint: last.fingerprint, paths: [] });
      }
      this.tasks.push({ ...task, section: heading === 'PR' ? String(part) : null, marked_done: random.chance(0.08) });
      if (random.chance(0.5)) part++;
    }
    this.settings = settingsWith(this.newSettings());
  }

  read(): Reading {
    const tasks = outline(this.tasks);
    return structuredClone({ tasks, deliveries: deliveriesOf(tasks), settings: this.settings });
  }

  edit(kind: (typeof EDITS)[number]): void {
    const { random, tasks } = this;
    const index = random.below(tasks.length);
    const task = tasks[index];
    this.isUnread = true;
    switch (kind) {
      case 'add':
        this.add(random.chance(0.4) ? task.title : null);
        break;
      case 'remove':
        if (tasks.length > 1) this.remove(index);
        break;
      case 're-add':
        for (const back of this.removed.splice(0, 1)) this.insert(back);
        break;
      case 'reorder':
        if (tasks.length > 1) this.insert(tasks.splice(index, 1)[0]);
        break;
      case 'renumber':
        this.tasks = tasks.map((each, place) => ({ ...each, id: String(place + 1) }));
        break;
      case 'retitle':
        task.title = this.name('Build part ');
        break;
      case 'rewrite':
        task.fingerprint = this.name('text-');
        break;
      case 'replace':
        this.remove(index);
        tasks.splice(index, 0, { ...this.newTask(), id: task.id, section: task.section, paths: task.paths });
        break;
      case 'mark':
        task.marked_done = !task.marked_done;
        break;
      case 'new check':
        task.checks = [...this.commands(), random.pick([this.name('cmd-'), ...this.settings.verify])];
        task.ends_red = random.chance(0.15);
        break;
      case 'config':
        for (const [key, value] of Object.entries(this.newSettings())) {
          if (random.chance(0.4)) this.settings = { ...this.settings, [key]: value };
        }
    }
  }

  private add(title: string | null): void {
    const task = { ...this.newTask(), id: String(1 + this.random.below(6)) };
    const index = this.insert({ ...task, title: title ?? task.title });
    const { occurrence } = outline(this.tasks)[index];
    // With the title and the occurrence of a removed task, it would be that task by definition.
    if (this.removed.some((gone) => gone.title === title && gone.occurrence === occurrence)) {
      this.tasks[index].title = task.title;
    }
  }

  private insert(task: Draft): number {
    const index = this.random.below(this.tasks.length + 1);
    this.tasks.splice(index, 0, { ...task, section: this.tasks[Math.max(0, index - 1)].section });
    return index;
  }

  private remove(index: number): void {
    this.removed.push(outline(this.tasks)[index]);
    this.tasks.splice(index, 1);
  }

  private newTask(): Draft {
    const writes = this.random.chance(0.7);
    return {
      title: this.name('Build part '),
      outward: [this.name('soul-')],
      fingerprint: this.name('text-'),
      paths: writes ? [this.name('file-')] : [],
      writes_files: writes,
      checks: this.commands(),
      ends_red: this.random.chance(0.1),
    };
  }

  private newSettings(): Partial<Settings> {
    const { random } = this;
    const program = () => agent(this.name('cmd-'));
    return {
      agents: { implementing: program(), verifying: program(), spec_review: program(), quality_review: program() },
      auto_verify: random.chance(0.75),
      verify_prompt: random.chance(0.2) ? this.name('cmd-') : null,
      verify: this.commands(),
      setup: this.commands(),
      reviews: random.pick<Settings['reviews']>([
        ['spec', 'quality'],
        ['spec', 'quality'],
        ['spec'],
        ['quality'],
        ['combined'],
        [],
      ]),
      task_gate_mode: random.pick(['gated', 'auto']),
      fix_gate_mode: random.pick(['gated', 'auto']),
      max_fix_rounds: random.below(3),
    };
  }

  private commands(): string[] {
    return Array.from({ length: this.random.below(3) }, () => this.name('cmd-'));
  }

  private name(prefix: string): string {
    return prefix + ++this.serial;
  }
}
