import Anser from 'anser';
import { useMemo } from 'preact/hooks';
import { visible } from '../parts/text.tsx';

/** tmux puts these around line drawing. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is taken out
const SHIFTS = /[\x0e\x0f]/g;
const DECORATIONS = ['bold', 'dim', 'italic', 'underline', 'strikethrough'];

/** Colours and weights are kept. A link is only its text, and text that is marked as hidden shows. */
export function Screen({ text, wraps }: { text: string; wraps: boolean }) {
  const spans = useMemo(
    () => Anser.ansiToJson(text.replace(SHIFTS, ''), { remove_empty: true, hyperlinks: true }).map(spanOf),
    [text],
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and takes the keys for a dialog
    <section class={wraps ? 'screen wraps' : 'screen'} aria-label="The agent's screen" tabIndex={0}>
      <pre>{spans}</pre>
    </section>
  );
}

function spanOf({ content, fg, bg, decorations }: Anser.AnserJsonEntry) {
  // A terminal's dark blue and black cannot be read on the screen's own background.
  const color = fg && (bg ? `rgb(${fg})` : `color-mix(in srgb, rgb(${fg}) 50%, white)`);
  const classes = decorations.filter((name) => DECORATIONS.includes(name)).map((name) => `ansi-${name}`);
  return (
    <span class={classes.join(' ')} style={{ color, backgroundColor: bg && `rgb(${bg})` }}>
      {visible(content)}
    </span>
  );
}
