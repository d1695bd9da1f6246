import { oneLine, plainOutput, printable } from '../../../text/printable.ts';
import { clip, indent, lastLines } from '../../../text/words.ts';
import type { Style, Terminal } from './terminal.ts';
import { describeCall, type ToolCall } from './tool-calls.ts';

const MESSAGE_LINES = 6;
const OUTPUT_LINES = 4;
const MAX_LINE = 300;

/** Lays the conversation out. The agent's words are always indented, so they cannot pass for klique's. */
export class Transcript {
  private open = '';
  private style: Style = 'plain';

  constructor(private readonly terminal: Terminal) {}

  /** Takes a piece of the agent's text, and prints the lines that are complete. */
  stream(piece: string, style: Style): void {
    if (style !== this.style) this.flush();
    this.style = style;
    const width = Math.max(20, this.terminal.columns - 3);
    const text = this.open + printable(piece);
    const lines: string[] = [];
    let start = 0;
    for (;;) {
      const next = text.slice(start, start + width + 1);
      const lineEnd = next.indexOf('\n');
      if (lineEnd < 0 && next.length <= width) break;
      const gap = lineEnd < 0 ? next.lastIndexOf(' ') : lineEnd;
      const end = gap < 0 ? width - Number(/[\ud800-\udbff]/.test(next.charAt(width - 1))) : gap;
      lines.push(next.slice(0, end));
      start += gap < 0 ? end : end + 1;
    }
    this.open = text.slice(start);
    if (lines.length > 0) this.terminal.print(indent(lines.join('\n')), style);
  }

  flush(): void {
    if (this.open.trim()) this.terminal.print(indent(this.open), this.style);
    this.open = '';
  }

  /** A line of klique's own, and under it what that is about. */
  note(text: string, style: Style = 'dim', details = ''): void {
    this.flush();
    this.terminal.print(text, style);
    if (details) this.terminal.print(indent(details, '    '), 'plain');
  }

  /** The start of what the agent is told. */
  message(text: string): void {
    const lines = text.trim().split('\n');
    const shown = lines.slice(0, MESSAGE_LINES).map((line) => `> ${clip(line, MAX_LINE)}`);
    if (lines.length > shown.length) shown.push(`> … and ${lines.length - shown.length} more lines`);
    this.note(`\n${shown.join('\n')}\n`, 'bold');
  }

  /** Names a call, once. */
  call(call: ToolCall): void {
    if (call.isShown) return;
    call.isShown = true;
    const { action, subject } = describeCall(call);
    const verb = action === 'to run' ? '$' : action.replace(/^to |^for/, '') || '•';
    const what = call.command ?? (call.paths.length > 0 ? subject : call.title);
    this.note(`${verb} ${clip(oneLine(what.trim().replaceAll('\n', ' ↵ ')), MAX_LINE)}`, 'accent');
  }

  /** The end of what a command printed, or of why a call failed. */
  result({ kind, text }: ToolCall, hasFailed: boolean): void {
    if (kind !== 'execute' && !hasFailed) return;
    const lines = lastLines(plainOutput(text.slice(-OUTPUT_LINES * MAX_LINE)).trim(), OUTPUT_LINES);
    if (lines || hasFailed) this.note(indent(lines || 'It failed.', '    '), hasFailed ? 'warning' : 'dim');
  }
}
