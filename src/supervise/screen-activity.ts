/** More lines than a spinner, a timer and a clock take up. */
const SCROLLED_LINES = 4;

/** Tells an agent's progress on its screen from the spinner, timer or clock that goes on while it hangs. */
export class ScreenActivity {
  private changes = 0;
  private words = '';
  private lines: string[] = [];
  private longest = 0;

  /** An agent CLI's own interface is animated, so only its words count. Plain output also counts as it grows or scrolls. */
  constructor(private readonly isAnimated: boolean) {}

  /** A number that rises with each screen that shows progress. */
  count(screen: string): number {
    const words = screen.replace(/^.*(?:\b\d+[smh]\b|esc to|…).*$/gim, '').replace(/\P{L}/gu, '');
    const lines = screen.split('\n');
    const hasScrolled = lines.filter((line, at) => line !== this.lines[at]).length >= SCROLLED_LINES;
    if (words !== this.words || (!this.isAnimated && (hasScrolled || screen.length > this.longest))) {
      this.changes++;
      this.longest = screen.length;
    }
    [this.words, this.lines] = [words, lines];
    return this.changes;
  }
}
