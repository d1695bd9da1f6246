import { KliqueError } from '../errors.ts';
import { endWithOutput, reportingFailure } from '../startup/exit.ts';
import { client } from '../startup/local-client.ts';
import { App, type StartOptions } from './app.ts';
import { restoreTerminalIfKilled } from './restore-terminal.ts';
import { Screen } from './screen.ts';
import { ProcessTerminal, setCapabilities, TuiAltScreen } from './terminal-library.ts';

const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 };
/** While an editor has the terminal, Ctrl-C and Ctrl-\ are meant for it, though they reach this process too. */
const FROM_KEYS = ['SIGINT', 'SIGQUIT'];

/** The screen is a bundle of its own, with its own error class, so it reports its own failures. */
export function openTui(options: StartOptions): Promise<void> {
  endWithOutput();
  return reportingFailure(() => open(options));
}

async function open(options: StartOptions): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new KliqueError(
      'The screen needs a terminal.',
      'In a script, use klique status or klique run. klique --help lists the commands.',
    );
  }
  // A line printed beside the screen would tear it.
  client.onWait = undefined;
  const view = await client.snapshot();
  // Left to find these out, the library would run a command on the person's own tmux server.
  setCapabilities({ images: null, trueColor: false, hyperlinks: false });
  const tui = new TuiAltScreen(new ProcessTerminal(), false, undefined, { wheelScrollLines: 3 });
  const app = new App(tui, client, view, options);
  const screen = new Screen(app);
  tui.setSuspendSignalHandler(() => app.suspend());
  tui.setLayoutRoot(screen);
  tui.setFocus(screen);

  // The library puts the terminal back on exit, which a signal would otherwise skip.
  for (const [signal, code] of Object.entries(EXIT_CODES))
    process.on(signal, () => (app.isHandedOver && FROM_KEYS.includes(signal)) || process.exit(code));
  process.on('uncaughtException', (error) => {
    // The screen goes first, or it would take the message with it.
    tui.stop({ preserveScreen: true });
    console.error('klique: the screen has crashed. Everything else keeps running.\n', error);
    process.exit(1);
  });
  tui.start();
  tui.renderNow();
  restoreTerminalIfKilled();
  await app.follow(client, view);
}
