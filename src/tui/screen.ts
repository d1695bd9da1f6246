import { oneLine } from '../text/printable.ts';
import { count } from '../text/words.ts';
import type { App } from './app.ts';
import { renderFooter, renderHeader } from './bars.ts';
import { BINDINGS } from './bindings.ts';
import { type Dialog, isCancel, isKey, splitEscape } from './dialogs/dialog.ts';
import type { Field } from './dialogs/fields.ts';
import { box, fit, wrap } from './frame.ts';
import { layOut } from './layout.ts';
import { renderRow } from './list-view.ts';
import { overview } from './overview.ts';
import { TABS } from './pane.ts';
import { planTitle } from './rows.ts';
import type { Size } from './tabs/tab.ts';
import { type Component, compositeTuiLine, stripTerminalSequences, type TuiMouseEvent } from './terminal-library.ts';
import { accent, bold, dim, plain, selected } from './theme.ts';

const MIN_WIDTH = 50;
const MIN_HEIGHT = 10;
/** A border and a space come before a box's text. */
const INSET = 2;
const TAB_GAP = ' ';
const TAB_LABELS = TABS.map(({ name }, index) => ` ${index + 1} ${name} `);

/** Draws the whole screen, and hands each key and click to whatever it is meant for. */
export class Screen implements Component {
  readonly capturesViewportInput = true;
  private layout = layOut({ width: 0, height: 0 }, [], true);
  /** Where the dialog's text is. */
  private dialogArea = { x: 0, y: 0, width: 0, height: 0 };

  constructor(private readonly app: App) {
    app.onKey = (data) => this.handleInput(data);
  }

  render(width: number): string[] {
    const { app } = this;
    const height = app.tui.terminal.rows;
    if (this.isTooSmall) return wrap(`klique needs at least ${MIN_WIDTH}×${MIN_HEIGHT}.`, width);
    this.layout = layOut({ width, height: height - 2 }, app.view.plans, app.isZoomed);
    const { list, pane } = this.layout;
    const [first, second] = [app.isZoomed ? [] : this.renderList(list), this.renderPane(pane)];
    const body = pane.y > 0 ? [...first, ...second] : second.map((line, row) => (first[row] ?? '') + line);
    if (app.dialog) this.overlay(app.dialog, body, width);
    return [renderHeader(app, width), ...body, renderFooter(app, width)];
  }

  invalidate(): void {}

  handleInput(data: string): void {
    const { app } = this;
    if (!app.heldKeys) for (const key of splitEscape(data, app.dialog?.isTyping === true)) this.handleKey(key);
    else if (isKey(data, 'ctrl+c') && !app.dialog) app.quit();
    else app.heldKeys.push(data);
  }

  private get isTooSmall(): boolean {
    const { columns, rows } = this.app.tui.terminal;
    return columns < MIN_WIDTH || rows < MIN_HEIGHT;
  }

  private handleKey(data: string): void {
    const { app } = this;
    app.message = null;
    if (isKey(data, 'ctrl+z')) {
      app.suspend();
    } else if (this.isTooSmall) {
      // Any other key would act on a row or a question that is not drawn. A q may belong to a note being typed.
      if (isKey(data, 'ctrl+c') || (isKey(data, 'q') && !app.dialog?.isTyping && !app.searchField)) app.quit();
    } else if (app.dialog) {
      app.dialog.handleInput(data);
    } else if (app.searchField) {
      this.search(app.searchField, data);
    } else {
      // In a burst of keys there is no frame between a move and a scroll.
      app.pane.show(app.inPane);
      const binding = BINDINGS.find(({ keys }) => isKey(data, ...keys));
      const offer = binding?.offer(app, binding.keys.find((key) => isKey(data, key)) ?? '');
      if (offer && 'why' in offer) app.say(offer.why);
      else if (offer) app.attempt(offer.act);
    }
  }

  handleMouse({ type, button, x, y, wheelDelta = 0 }: TuiMouseEvent) {
    const { dialog, list, pane } = this.app;
    const { list: listSize, pane: paneAt } = this.layout;
    if (this.isTooSmall) return undefined;
    // The header comes first.
    const isInList = x < listSize.width && y <= listSize.height;
    if (type === 'wheel') {
      if (dialog) dialog.scroll(wheelDelta);
      else if (isInList) list.move(Math.sign(wheelDelta));
      else pane.scroll(wheelDelta);
      return { handled: true };
    }
    if (type !== 'press' || button !== 'left') return undefined;
    if (dialog) this.clickDialog(dialog, x - this.dialogArea.x, y - this.dialogArea.y);
    else if (isInList) this.clickRow(x, y - 2);
    else if (y === paneAt.y + 1) this.clickTab(x - paneAt.x - INSET - 1);
    // Elsewhere a drag selects text.
    else return undefined;
    return { handled: true };
  }

  private search(field: Field, data: string): void {
    const { list } = this.app;
    if (isKey(data, 'down', 'up')) list.move(isKey(data, 'down') ? 1 : -1);
    else if (isCancel(data) || field.handleInput(data)) this.app.searchField = null;
    const search = isCancel(data) ? '' : field.value;
    if (search !== list.search) list.setSearch(search);
  }

  private clickDialog(dialog: Dialog, x: number, y: number): void {
    if (x >= 0 && x < this.dialogArea.width && y >= 0 && y < this.dialogArea.height) dialog.click?.(y);
  }

  private clickRow(x: number, y: number): void {
    const { list } = this.app;
    const row = list.inView[y];
    const wasSelected = row?.id === list.selected?.id;
    if (row) list.select(row.id);
    if (row && 'isOpen' in row && (wasSelected || x <= INSET + 1)) list.fold(!row.isOpen);
  }

  private clickTab(x: number): void {
    let end = 0;
    const index = TAB_LABELS.findIndex((label) => {
      end += label.length + TAB_GAP.length;
      return x < end;
    });
    if (index >= 0) this.app.pane.choose(index);
  }

  private renderList({ width, height }: Size): string[] {
    const { list, dialog } = this.app;
    const place = list.window(height - 2);
    const lines = list.inView.map((row) => {
      const indent = list.hasSeveralPlans && row.kind === 'group' ? ' ' : '';
      return indent + renderRow(row, width - 2 * INSET - indent.length, row === list.selected);
    });
    if (lines.length === 0) lines.push(dim(list.search ? 'Nothing matches.' : 'No plan and no instance.'));
    const only = list.plan
      ? oneLine(planTitle(list.plan))
      : this.app.view.planners.length > 0
        ? 'Planning'
        : 'Instances';
    const corner = list.search ? accent(`/${list.search}`) : place;
    const title = bold(list.hasSeveralPlans ? count(this.app.view.plans.length, 'plan') : only);
    return box({ title, corner, lines, width, height, isFocused: !dialog });
  }

  private renderPane({ width, height }: Size): string[] {
    const { pane, inPane: selection } = this.app;
    const size = { width: width - 2 * INSET, height: height - 2 };
    pane.show(selection, size);
    const title = TAB_LABELS.map((label, index) => (TABS[index] === pane.tab ? selected : dim)(label)).join(TAB_GAP);
    const { lines, corner } = selection ? pane.render() : { lines: overview(this.app.list, size), corner: '' };
    return box({ title, corner, lines, width, height });
  }

  private overlay(dialog: Dialog, body: string[], screenWidth: number): void {
    // A sliver of what lies behind would only distract.
    const width = screenWidth - dialog.width < 12 ? screenWidth : dialog.width;
    const { lines, corner } = dialog.render({ width: width - 2 * INSET, height: body.length - 2 });
    const height = Math.min(lines.length + 2, body.length);
    const framed = box({
      title: bold(oneLine(plain(dialog.options.title))),
      corner,
      lines,
      width,
      height,
      isFocused: true,
    });
    const [x, y] = [(screenWidth - width) >> 1, (body.length - height) >> 1];
    this.dialogArea = { x: x + INSET, y: y + 2, width: width - 2 * INSET, height: height - 2 };
    for (const [row, line] of body.entries()) body[row] = dim(stripTerminalSequences(line));
    framed.forEach((line, row) => {
      body[y + row] = compositeTuiLine(body[y + row] ?? '', fit(line, width), x, width, screenWidth);
    });
  }
}
