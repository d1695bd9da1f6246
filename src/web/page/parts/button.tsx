import type { ComponentChildren } from 'preact';

interface Props {
  /** More classes: `primary`, `danger` or `quiet`. */
  look?: string;
  /** Unlike a disabled button, it keeps the keyboard's focus. */
  isOff?: boolean;
  label?: string;
  onPress: () => unknown;
  children: ComponentChildren;
}

export function Button({ look = '', isOff = false, label, onPress, children }: Props) {
  return (
    <button
      type="button"
      class={`button ${look}`}
      aria-disabled={isOff}
      aria-label={label}
      onClick={() => isOff || onPress()}
    >
      {children}
    </button>
  );
}
