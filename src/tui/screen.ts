import { basename } from 'node:path';
import { oneLine } from '../text/printable.ts';
import type { App } from './app.ts';
import { renderFooter, renderHeader } from './bars.ts';
import { BINDINGS } from './bindings.ts';
import { type Dialog, isCancel, isKey, splitEscape } from './dialogs/dialog.ts';
import type { Field } from './dialogs/fields.ts';
import { box, clamp, fit, position, wrap } from './frame.ts';
import { renderRow } from './list-view.ts';
import { TABS } from './pane.ts';
import { pullRequestLines } from './pull-request.ts';
import type { Size } from './tabs/tab.ts';
import { type Component, compositeTuiLine, stripTerminalSequences, type TuiMouseEvent } from './terminal-library.ts';
import { accent, bold, dim, plain, selected } from './theme.ts';

const MIN_WIDTH = 50;
const MIN_HEIGHT = 10;
/** A border and a space come before a box's text. */
const INSET = 2;
const TAB_GAP = ' ';
const TAB_LABELS = TABS.map(({ name }, index) => ` ${index + 1} ${name} `);

const WELCOME = `Nothing is here yet.

Put a plan with headings such as "### Task 1: Add the parser" into docs/plans/, or have one written with klique plan new. It shows up here, and R runs it.

Or press n to start an agent that you direct yourself, on a branch of its own.`;

/** Draws the whole screen, and hands each key and click to whatever it is meant for. */
export class Screen implements Component {
  readonly capturesViewportInput = true;
  private listWidth = 0;
  /** Where the dialog's text is. */
  private dialogArea = { x: 0, y: 0, width: 0, height: 0 };

  constructor(private readonly app: App) {
    app.onKey = (data) => this.handleInput(data);
  }

  render(width: number): string[] {
    const { app } = this;
    const height = app.tui.terminal.rows;
    if (width < MIN_WIDTH || height < MIN_HEIGHT)
      return wrap(`klique needs at least ${MIN_WIDTH}×${MIN_HEIGHT}.`, width);
    this.listWidth = app.isZoomed ? 0 : clamp(Math.round(width * 0.36), Math.min(38, width >> 1), 64);
    const left = app.isZoomed ? [] : this.renderList(this.listWidth, height - 2);
    const body = this.renderPane(width - this.listWidth, height - 2).map((line, row) => (left[row] ?? '') + line);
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

  private handleKey(data: string): void {
    const { app } = this;
    app.message = null;
    if (isKey(data, 'ctrl+z')) {
      app.suspend();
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
    if (type === 'wheel') {
      if (dialog) dialog.scroll(wheelDelta);
      else if (x < this.listWidth) list.move(Math.sign(wheelDelta));
      else pane.scroll(wheelDelta);
      return { handled: true };
    }
    if (type !== 'press' || button !== 'left') return undefined;
    if (dialog) this.clickDialog(dialog, x - this.dialogArea.x, y - this.dialogArea.y);
    else if (x < this.listWidth) this.clickRow(x, y - 2);
    else if (y === 1) this.clickTab(x - this.listWidth - INSET - 1);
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
    const { list, tui } = this.app;
    const row = y >= 0 && y < tui.terminal.rows - 4 ? list.rows[list.top + y] : undefined;
    const wasSelected = row === list.selected;
    if (row) list.select(row.id);
    if (row?.kind === 'group' && (wasSelected || x <= INSET + 1)) list.fold(!row.isOpen);
  }

  private clickTab(x: number): void {
    let end = 0;
    const index = TAB_LABELS.findIndex((label) => {
      end += label.length + TAB_GAP.length;
      return x < end;
    });
    if (index >= 0) this.app.pane.choose(index);
  }

  private renderList(width: number, height: number): string[] {
    const { list, view, dialog } = this.app;
    const rows = list.window(height - 2);
    const lines = rows.map((row) => renderRow(row, width - 2 * INSET, row === list.selected));
    if (rows.length === 0) lines.push(dim(list.search ? 'Nothing matches.' : 'No plan and no instance.'));
    const name = view.plan ? oneLine(view.plan.title ?? basename(view.plan.name)) : 'Instances';
    const corner = list.search ? accent(`/${list.search}`) : position(list.top, rows.length, list.rows.length);
    return box({ title: bold(name), corner, lines, width, height, isFocused: !dialog });
  }

  private renderPane(width: number, height: number): string[] {
    const { pane, inPane: selection } = this.app;
    const size = { width: width - 2 * INSET, height: height - 2 };
    pane.show(selection, size);
    const title = TAB_LABELS.map((label, index) => (TABS[index] === pane.tab ? selected : dim)(label)).join(TAB_GAP);
    const { lines, corner } = selection ? pane.render() : { lines: this.overview(size), corner: '' };
    return box({ title, corner, lines, width, height });
  }

  /** What the pane shows when a group is selected, or nothing is. */
  private overview({ width, height }: Size): string[] {
    const { list, view } = this.app;
    const row = list.selected;
    if (row?.kind !== 'group') return list.search ? [] : wrap(WELCOME, width, dim);
    const tasks = row.tasks
      .slice(0, height)
      .map((task) => renderRow({ kind: 'task', id: '', group: '', task }, width, false));
    const goal = view.plan?.goal ? [...wrap(view.plan.goal, width), ''] : [];
    const pr = list.delivery ? pullRequestLines(list.delivery, width) : [];
    return [dim(oneLine(view.plan?.name ?? '')), ...goal, ...wrap(row.label, width, bold), ...pr, ...tasks];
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
