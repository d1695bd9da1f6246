import { clamp } from '../frame.ts';
import { Editor, Input, type TuiAltScreen } from '../pi.ts';
import { accent, dim, plain } from '../theme.ts';
import { type Hint, isKey, typed } from './dialog.ts';

export interface Field {
  label: string;
  readonly value: string;
  /** What the footer adds while the field has the keyboard. */
  hint?: Hint;
  render(width: number, isFocused: boolean): readonly string[];
  /** Returns whether the key finishes the field. */
  handleInput(data: string): boolean;
}

export function lineField(label: string, initial = ''): Field {
  const input = new Input({ prompt: '' });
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
      if (!isKey(data, 'enter')) input.handleInput(data);
      return isKey(data, 'enter');
    },
  };
}

/** An editor of several lines, with undo, word movement and pasting. */
export function textField(label: string, tui: TuiAltScreen, initial = ''): Field {
  const selectList = { selectedPrefix: plain, selectedText: plain, description: dim, scrollInfo: dim, noMatch: dim };
  const editor = new Editor(tui, { borderColor: dim, selectList });
  editor.setText(initial);
  let submitted: string | null = null;
  editor.onSubmit = (text) => {
    submitted = text;
  };
  return {
    label,
    hint: ['Ctrl-J', 'new line'],
    get value() {
      return editor.getExpandedText().trim();
    },
    render(width, isFocused) {
      editor.focused = isFocused;
      editor.borderColor = isFocused ? accent : dim;
      return editor.render(width);
    },
    handleInput(data) {
      submitted = null;
      editor.handleInput(data);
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
    hint: ['←→ or type', 'choose'],
    get value() {
      return matching(filter)[index]?.value ?? '';
    },
    render(_, isFocused) {
      const found = matching(filter);
      const name = found[index]?.label ?? '';
      if (!isFocused) return [plain(name)];
      return [
        `${accent('‹')} ${plain(name)} ${accent('›')} ${dim(`${index + 1}/${found.length}${filter && ` with "${filter}"`}`)}`,
      ];
    },
    handleInput(data) {
      const wanted = isKey(data, 'backspace') ? filter.slice(0, -1) : filter + (typed(data) ?? '');
      if (wanted !== filter && matching(wanted).length > 0) [filter, index] = [wanted, 0];
      index = clamp(
        index + Number(isKey(data, 'right', 'down')) - Number(isKey(data, 'left', 'up')),
        0,
        matching(filter).length - 1,
      );
      return isKey(data, 'enter');
    },
  };
}
