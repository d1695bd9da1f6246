import type { Client } from '../client/client.ts';
import type { PlanView, RunCommand, Snapshot, Subscription } from '../client/views/index.ts';
import { messageOf } from '../errors.ts';
import { ChoiceDialog, type ChoiceOptions } from './dialogs/choice.ts';
import type { Controls, Dialog } from './dialogs/dialog.ts';
import { type Field, textField } from './dialogs/fields.ts';
import { FormDialog, type FormOptions } from './dialogs/form.ts';
import { List } from './list.ts';
import { progressStyle } from './list-view.ts';
import { Pane } from './pane.ts';
import { instanceRowId, plannerRowId } from './rows.ts';
import { type Selection, selectionOf, type TabSelection, tabSelectionOf } from './selection.ts';
import type { TuiAltScreen } from './terminal-library.ts';
import { bad, plain, type Style, waiting } from './theme.ts';

const MESSAGE_MS = 6000;

export interface StartOptions {
  program?: string;
  autoyes?: boolean;
}

/** What the screen shows, and what the actions work with. The workflow's state is the engine's, never this one's. */
export class App {
  readonly list = new List();
  readonly pane = new Pane(() => this.redraw());
  dialog: Dialog | null = null;
  /** The tabs have the whole width. */
  isZoomed = false;
  searchField: Field | null = null;
  message: { text: string; paint: Style } | null = null;
  private messageTimer: NodeJS.Timeout | undefined;
  private readonly drafts = new Map<string, Field>();
  private selected: { row: unknown; selection?: Selection; forTabs?: TabSelection } | undefined;
  private subscription: Subscription | undefined;
  private isReviving = false;
  /** The repositories that this screen has shown. */
  readonly visited = new Set<string>();
  /** Another program has the terminal. */
  isHandedOver = false;
  /** Keys that wait for an action to get ready for them. */
  heldKeys: string[] | null = null;
  onKey = (_data: string) => {};

  constructor(
    readonly tui: TuiAltScreen,
    public client: Client,
    public view: Snapshot,
    readonly options: StartOptions,
  ) {
    this.list.update(view);
  }

  /** Shows this client's repository from now on. */
  async follow(client: Client, view: Snapshot): Promise<void> {
    const subscription = await client.subscribe(view, (snapshot) => this.update(snapshot));
    this.subscription?.close();
    [this.client, this.subscription] = [client, subscription];
    this.visited.add(view.repo);
  }

  /** Brings the view up to date. With `plan`, it lists that plan from now on, run or not. */
  async refresh(plan?: string): Promise<void> {
    await this.subscription?.refresh(plan);
  }

  /** Sends a command about a run. Returns the last thing that it added to the history. */
  async act(command: RunCommand): Promise<string | undefined> {
    const update = await this.client.act(command).finally(() => this.refresh());
    return update?.entries.findLast(({ event }) => event !== 'question')?.text.split('\n')[0];
  }

  /** The plan as it stands now. One that a dialog or an action holds may be older. */
  latest({ path }: Pick<PlanView, 'path'>): PlanView | null {
    return this.view.plans.find((plan) => plan.path === path) ?? null;
  }

  get selection(): Selection | undefined {
    return this.selections().selection;
  }

  /** What the chosen tab looks into. */
  get inPane(): Selection | TabSelection | undefined {
    const { selection, forTabs } = this.selections();
    return selection ?? (forTabs?.kind === 'section' && !this.pane.tab.loadSection ? undefined : forTabs);
  }

  /** The questions, and the rows of the instances and planners that wait at a dialog of their own. */
  get waitingIds(): string[] {
    const { questions, instances, planners } = this.view;
    return [
      ...questions.map(({ id }) => id),
      ...instances.filter(({ status }) => status === 'needs you').map(instanceRowId),
      ...planners.filter(({ state }) => state === 'dialog').map(plannerRowId),
    ];
  }

  redraw(): void {
    if (!this.isHandedOver) this.tui.requestRender();
  }

  say(text: string, paint: Style = plain): void {
    this.message = { text, paint };
    clearTimeout(this.messageTimer);
    this.messageTimer = setTimeout(() => {
      this.message = null;
      this.redraw();
    }, MESSAGE_MS);
    this.redraw();
  }

  /** Carries out an action. A failure is shown, and is never the end of the screen. */
  attempt(action: () => Promise<unknown> | unknown): void {
    void (async () => action())().catch((error) => {
      const text = messageOf(error);
      const isShort = text.length < this.tui.terminal.columns - 2;
      // A dialog that came by itself could take keys that were meant for another.
      if (isShort || this.dialog || this.searchField) this.say(text, bad);
      else this.choose({ title: 'That did not work', text, choices: [] });
    });
  }

  /**
   * What is typed while an action gets ready is meant for what it opens, and must not act on the list. It is handed on
   * once that is ready, and dropped if it fails or `isDropped`.
   */
  async holdKeys<T>(getReady: () => Promise<T>, { isDropped = false } = {}): Promise<T> {
    const held: string[] = [];
    this.heldKeys = held;
    const result = await getReady().finally(() => {
      this.heldKeys = null;
    });
    for (const data of isDropped ? [] : held) this.onKey(data);
    this.redraw();
    return result;
  }

  open<Options>(Kind: new (options: Options, controls: Controls) => Dialog, options: Options): void {
    const close = () => {
      if (this.dialog === dialog) this.dialog = null;
      this.redraw();
    };
    const fail = (text: string) => this.dialog !== dialog && this.say(text, bad);
    const warn = (text: string) => this.say(text, waiting);
    const dialog: Dialog = new Kind(options, { close, fail, warn, redraw: () => this.redraw() });
    this.dialog = dialog;
    this.redraw();
  }

  choose(options: ChoiceOptions): void {
    const choices = options.choices.map((choice) => ({ ...choice, pick: () => this.attempt(choice.pick) }));
    this.open(ChoiceDialog, { ...options, choices });
  }

  confirm(title: string, text: string, label: string, pick: () => unknown): void {
    this.choose({ title, text, choices: [{ key: 'y', label, pick }] });
  }

  /** Once the form has been submitted, the drafts among its fields are dropped. */
  form(options: FormOptions): void {
    const submit = () => options.submit().then(() => this.dropDrafts(options.fields));
    this.open(FormDialog, { ...options, submit });
  }

  /** An editor whose text is still there when its dialog is opened again. */
  draft(name: string, label = ''): Field {
    const field = this.drafts.get(name) ?? textField(label, this.tui);
    this.drafts.set(name, field);
    return field;
  }

  dropDrafts(fields: readonly Field[]): void {
    for (const [name, field] of this.drafts) if (fields.includes(field)) this.drafts.delete(name);
  }

  /** Gives the whole terminal to another program for a while. */
  async handOverTerminal(use: () => Promise<void>): Promise<void> {
    if (this.isHandedOver) return;
    this.isHandedOver = true;
    this.pane.suspend(true);
    this.tui.stop({ preserveScreen: true });
    try {
      await use();
    } finally {
      this.isHandedOver = false;
      this.pane.suspend(false);
      this.tui.start();
      this.tui.requestRender(true);
    }
  }

  /** Suspends, as Ctrl-Z does in any program. The signal stops this process within the call, and `fg` returns from it. */
  suspend(): void {
    this.attempt(() => this.handOverTerminal(async () => void process.kill(0, 'SIGTSTP')));
  }

  quit(): never {
    this.tui.stop({ preserveScreen: true });
    if (this.view.isAnythingRunning) console.log('Everything keeps running. Come back with klique.');
    process.exit(0);
  }

  /** They are new objects only when something about their row may have changed. */
  private selections() {
    const { client, list } = this;
    const row = list.task ?? list.instance ?? list.planner ?? list.section;
    if (!this.selected || this.selected.row !== row) {
      const [selection, forTabs] = [selectionOf(client, list), tabSelectionOf(client, list)];
      this.selected = { row, selection, forTabs };
    }
    return this.selected;
  }

  private update(view: Snapshot): void {
    const before = this.waitingIds;
    const ended = view.plans.find((plan) => plan.review?.verdict && this.latest(plan)?.review?.verdict === null);
    if (ended?.review?.verdict) this.say(ended.review.verdict.text, progressStyle(ended));
    this.view = view;
    this.list.update(view);
    if (this.waitingIds.some((id) => !before.includes(id))) this.tui.terminal.write('\x07');
    this.dialog?.refresh?.();
    this.redraw();
    if (view.engine === 'up' && !this.isReviving && view.instances.some(({ lost }) => lost)) void this.revive();
  }

  private async revive(): Promise<void> {
    this.isReviving = true;
    // If the engine dies meanwhile, the next one finds them lost again.
    await this.client.reviveInstances().catch(() => null);
    this.isReviving = false;
  }
}
