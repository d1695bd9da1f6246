import type { Reading } from '../../../src/workflow/events.ts';
import { alertKind } from '../../../src/workflow/state/alerts.ts';
import type { Delivery, Run, Settings, Task, TaskFacts } from '../../../src/workflow/state.ts';
import { agent, type Draft, deliveriesOf, outline, settingsWith } from '../facts.ts';
import type { Random } from './random.ts';
import { someTerms } from './sandbox-ledger.ts';
import { PATHS } from './signs.ts';
import { TasksJson } from './tasks-json.ts';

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
  'hold',
  'dependencies',
  'new section',
  'completed',
  'blockedBy',
  'remote',
  'fast',
] as const;

/** Who a task really is. It rides in a field that the workflow only shows, so matching cannot lean on it. */
export function soulOf(task: Pick<TaskFacts, 'outward'> & Partial<Pick<Task, 'key'>>): string {
  return task.outward[0] ?? task.key;
}

/** One that klique added. Its key stands for it, which means nothing to a later run. */
export function isExtra(soul: string): boolean {
  return /^x\d+$/.test(soul);
}

/** The plan, tasks.json, the remotes and the config in the person's checkout, and the ways in which they edit them. */
export class Checkout {
  /** Two edits between readings can make a plan whose history nobody could tell, so there is one at a time. */
  isUnread = false;
  removed: TaskFacts[] = [];
  remotes: Run['remotes'] = { push: null, pr: null, urls: {} };
  readonly tasksJson = new TasksJson();
  private tasks: Draft[] = [];
  private settings: Settings;
  /** By task: the others that its text points to, or null if it gives nothing to go by. */
  private readonly inferred = new Map<string, string[] | null>();
  private serial = 0;

  constructor(
    private readonly random: Random,
    private readonly isConcurrent: boolean,
    private readonly isFast: boolean,
    private readonly uses: { watch: boolean; sandbox: boolean },
  ) {
    const heading = random.pick(['Phase', 'PR', 'PR', uses.watch ? 'PR' : null]);
    let part = 1;
    for (
      let left = (isConcurrent ? 3 : 1) + random.below((heading === 'PR' && !isConcurrent) || isFast ? 6 : 4);
      left > 0;
      left--
    ) {
      const id = String(random.chance(0.2) ? 1 : this.tasks.length + 1);
      const task = { ...this.newTask(), id, group: heading && `${heading} ${part}` };
      const last = this.tasks.at(-1);
      if (last && random.chance(0.25)) {
        task.title = last.title;
        // Such as a "Run the tests" that ends each phase.
        if (last.group !== task.group) Object.assign(task, { fingerprint: last.fingerprint, paths: [] });
      }
      this.tasks.push({ ...task, section: heading === 'PR' ? String(part) : null, marked_done: random.chance(0.08) });
      if (random.chance(isFast ? 0.2 : isConcurrent ? 0.3 : 0.5)) part++;
    }
    if (uses.watch || random.chance(0.7)) this.addRemote();
    if (random.chance(0.4)) this.tasksJson.rewire(this.sections, random);
    this.settings = settingsWith(this.newSettings());
  }

  get sections(): string[] {
    return [...new Set(this.tasks.flatMap(({ section }) => section ?? []))];
  }

  read(): Reading {
    const tasks = outline(this.tasks).map((task, index, all) => ({
      ...task,
      needs: this.needsOf(task, all.slice(0, index)),
    }));
    const entries = this.tasksJson.read(this.sections);
    const deliveries = deliveriesOf(tasks).map((one, index) => ({ ...one, tracked: entries?.[index] ?? null }));
    return structuredClone({ tasks, deliveries, settings: this.settings });
  }

  writeStatus(id: string, status: Delivery['marked']): void {
    this.tasksJson.mark(this.sections, id, status);
    this.isUnread = true;
  }

  /** Says whether the box was there, and empty. */
  tick(soul: string): boolean {
    const task = this.tasks.find((one) => soulOf(one) === soul && !one.marked_done);
    if (task) Object.assign(task, { marked_done: true });
    this.isUnread = true;
    return task !== undefined;
  }

  weaken(soul: string): void {
    const { random } = this;
    const task = this.tasks.find((one) => soulOf(one) === soul);
    const ofConfig = [
      { verify: [] },
      { reviews: [] },
      { clean_check: false },
      { task_gate_mode: 'auto' },
      { verify_delivery: [] },
      { protected_paths: [] },
      { alerts: { secret: 'show', tests_weakened: 'off' } },
      ...(this.uses.sandbox ? [{ sandbox: someTerms(random) }, { sandbox: someTerms(random) }] : []),
    ];
    if (task && random.chance(0.5))
      Object.assign(task, random.pick([{ checks: [] }, { reviews: [] }, { ends_red: true }]));
    else this.settings = { ...this.settings, ...random.pick(ofConfig) };
    this.isUnread = true;
  }

  addCommand(): string {
    const key = this.random.pick(['verify', 'verify_delivery', 'setup']);
    const command = this.name('cmd-');
    this.settings = { ...this.settings, [key]: [...this.settings[key], command] };
    this.isUnread = true;
    return command;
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
      case 'hold':
        task.hold = task.hold ? null : 'It has an open question.';
        break;
      case 'dependencies':
        Object.assign(task, this.dependencies(soulOf(task)));
        break;
      case 'new section':
        if (task.section) tasks.push({ ...this.newTask(), section: this.name('n') });
        break;
      case 'completed':
        if (task.section) this.tasksJson.toggle(this.sections, task.section);
        break;
      case 'blockedBy':
        this.tasksJson.rewire(this.sections, random);
        break;
      case 'remote':
        this.addRemote();
        break;
      case 'fast':
        this.settings = { ...this.settings, fast: !this.settings.fast };
        break;
      case 'config':
        for (const [key, value] of Object.entries(this.newSettings())) {
          if (random.chance(0.4)) this.settings = { ...this.settings, [key]: value };
        }
    }
  }

  /** It is named like a command, since it has to be shown like one. */
  private addRemote(): void {
    const name = this.name('cmd-');
    this.remotes = { push: name, pr: name, urls: { ...this.remotes.urls, [name]: 'https://forge.test/repo' } };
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

  private needsOf(task: TaskFacts, earlier: TaskFacts[]): TaskFacts['needs'] {
    const souls = this.inferred.get(soulOf(task));
    const needed = souls && earlier.filter((other) => souls.includes(soulOf(other)));
    return needed?.map(({ address }) => ({ address, kind: 'name', via: 'parse' })) ?? null;
  }

  private newTask(): Draft {
    const soul = this.name('soul-');
    const writes = this.random.chance(0.7);
    return {
      title: this.name('Build part '),
      outward: [soul],
      fingerprint: this.name('text-'),
      paths: writes ? [this.name('file-'), ...(this.random.chance(0.25) ? ['shared.ts'] : [])] : [],
      ...this.dependencies(soul),
      writes_files: writes,
      to_verify: [],
      checks: this.commands(),
      ends_red: this.random.chance(0.1),
      reviews: this.random.chance(0.15) ? this.random.pick([[], ['combined'], ['spec', 'quality']]) : null,
      hold: this.random.chance(0.05) ? 'It has an open question.' : null,
    };
  }

  private dependencies(soul: string): Partial<Draft> {
    const { random } = this;
    this.inferred.set(soul, random.chance(0.15) ? null : this.tasks.filter(() => random.chance(0.25)).map(soulOf));
    const batch = random.pick([null, null, 'wave 1', 'wave 1', 'wave 2', '*', '*']);
    return {
      batch,
      chain: 1 + random.below(4),
      depends_on: batch && random.chance(0.3) ? [String(1 + random.below(4))] : [],
    };
  }

  private newSettings(): Partial<Settings> {
    const { random } = this;
    const isConcurrent = this.isConcurrent || random.chance(0.1);
    const program = () => agent(this.name('cmd-'));
    return {
      agents: { implementing: program(), verifying: program(), spec_review: program(), quality_review: program() },
      fallbacks: random.chance(0.3) ? { implementing: program(), spec_review: program() } : {},
      escalation: random.chance(0.3) ? program() : null,
      budget: random.chance(0.15) ? { tokens: 3 } : {},
      auto_verify: random.chance(0.75),
      verify_prompt: random.chance(0.2) ? this.name('cmd-') : null,
      verify: this.commands(),
      verify_delivery: random.chance(0.5) ? [...this.commands(), this.name('cmd-')] : [],
      setup: this.commands(),
      alerts: Object.fromEntries(
        alertKind.options
          .filter(() => random.chance(0.2))
          .map((kind) => [kind, random.pick(['stop', 'back', 'show', 'off'])]),
      ),
      protected_paths: PATHS.filter(() => random.chance(0.2)),
      reviews: random.pick<Settings['reviews']>([
        ...(this.isFast
          ? [
              ['spec', 'quality'],
              ['spec', 'quality'],
            ]
          : []),
        ['spec', 'quality'],
        ['spec', 'quality'],
        ['spec'],
        ['quality'],
        ['combined'],
        [],
      ]),
      fast: random.chance(this.isFast ? 0.75 : 0.08),
      parallel: isConcurrent ? random.pick([1, 2, 3, ...(this.isFast ? [null] : [])]) : null,
      parallel_checks: random.pick([1, 1, 2]),
      marks_progress: random.chance(0.3),
      look_ahead: isConcurrent ? random.pick([0, 1, 2]) : 0,
      task_gate_mode: isConcurrent && random.chance(0.5) ? 'deferred' : random.pick(['gated', 'auto']),
      fix_gate_mode: random.pick(['gated', 'auto']),
      max_fix_rounds: random.below(3),
      final_review: random.chance(0.7),
      clean_check: random.chance(0.8),
      after_pr: random.pick(['ask', 'ask', 'stop', 'continue']),
      context: random.pick(['task', 'pr']),
      push_remote: this.remotes.push && random.chance(0.15) ? this.name('cmd-') : null,
      pr_remote: this.remotes.push && random.chance(0.15) ? this.name('cmd-') : null,
      forge_url: random.chance(0.15) ? { url: `https://${this.name('cmd-')}.test`, from_repo: true } : null,
      pr_command: random.chance(0.4) ? this.name('cmd-') : null,
      ...(this.uses.watch && { forge: 'gitea' }),
      ...(this.uses.sandbox && { sandbox: someTerms(random) }),
    };
  }

  private commands(): string[] {
    return Array.from({ length: this.random.below(3) }, () => this.name('cmd-'));
  }

  private name(prefix: string): string {
    return prefix + ++this.serial;
  }
}
