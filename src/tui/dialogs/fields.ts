import { clamp, wrap } from '../frame.ts';
import { Editor, Input, stripTerminalSequences, type TuiAltScreen } from '../terminal-library.ts';
import { accent, dim, plain } from '../theme.ts';
import { type Hints, isKey, typed } from './dialog.ts';

export interface Field {
  label: string;
  /** The line that the label goes beside, if not the first. */
  labelRow?: number;
  readonly value: string;
  /** What the footer adds while the field has the keyboard. */
  hints?: Hints;
  render(width: number, isFocused: boolean): readonly string[];
  /** Returns whether the key finishes the field. */
  handleInput(data: string): boolean;
}

const [PASTE_START, PASTE_END] = ['\x1b[200~', '\x1b[201~'];

/** A field draws what it holds as it is, so a paste's control characters are spelt out on the way in. */
function asText(data: string, lineBreak: string): string {
  if (!data.startsWith(PASTE_START)) return data;
  const pasted = data.slice(PASTE_START.length, -PASTE_END.length).replace(/\r\n?|\n/g, lineBreak);
  return PASTE_START + plain(pasted) + PASTE_END;
}

export function lineField(label: string, initial = '', placeholder = ''): Field {
  const input = new Input({ prompt: '', placeholder: plain(placeholder), placeholderStyle: dim });
  input.setValue(plain(initial));
  input.handleInput('\x05');
  return {
    label,
    get value() {
      return input.getValue().trim();
    },
    render(width, isFocused) {
      input.focused = isFocused;
      return isFocused ? input.render(width) : [plain(input.getValue())];
    },
    handleInput(data) {
      if (!isKey(data, 'enter')) input.handleInput(asText(data, ' '));
      return isKey(data, 'enter');
    },
  };
}

/** An editor of several lines, with undo, word movement and pasting. */
export function textField(label: string, tui: TuiAltScreen): Field {
  const selectList = { selectedPrefix: plain, selectedText: plain, description: dim, scrollInfo: dim, noMatch: dim };
  const editor = new Editor(tui, { borderColor: dim, selectList });
  let submitted: string | null = null;
  editor.onSubmit = (text) => {
    submitted = text;
  };
  return {
    label,
    labelRow: 1,
    hints: { 'Ctrl-J': 'new line' },
    get value() {
      return editor.getExpandedText().trim();
    },
    render(width, isFocused) {
      editor.focused = isFocused;
      editor.borderColor = isFocused ? accent : dim;
      const lines = editor.render(width);
      // The editor draws a cursor even when another field has the keyboard.
      return isFocused ? lines : lines.map((line) => dim(stripTerminalSequences(line)));
    },
    handleInput(data) {
      submitted = null;
      editor.handleInput(asText(data, '\n'));
      // The editor empties itself on Enter, but the text has to outlast a refusal.
      if (submitted !== null) editor.setText(submitted);
      return submitted !== null;
    },
  };
}

/** One of a list. The arrows step through it, and typing narrows it. */
export function pickField(label: string, options: readonly { value: string; label: string }[]): Field {
  let filter = '';
  let index = 0;
  const matching = (text: string) =>
    options.filter((option) => option.label.toLowerCase().includes(text.toLowerCase()));
  return {
    label,
    hints: { '←→ or type': 'choose' },
    get value() {
      return matching(filter)[index]?.value ?? '';
    },
    render(width, isFocused) {
      const found = matching(filter);
      // A command that is about to run is never cut short.
      const name = wrap(found[index]?.label ?? '', width - 4);
      if (!isFocused) return name;
      const place = dim(`${index + 1}/${found.length}${filter && ` with "${filter}"`}`);
      return name.map(
        (line, row) =>
          `${row === 0 ? accent('‹') : ' '} ${line}${row === name.length - 1 ? ` ${accent('›')} ${place}` : ''}`,
      );
    },
    handleInput(data) {
      const wanted = isKey(data, 'backspace') ? filter.slice(0, -1) : filter + (typed(data) ?? '');
      if (wanted !== filter && matching(wanted).length > 0) [filter, index] = [wanted, 0];
      const step = isKey(data, 'right', 'down') ? 1 : isKey(data, 'left', 'up') ? -1 : 0;
      index = clamp(index + step, 0, matching(filter).length - 1);
      return isKey(data, 'enter');
    },
  };
}
