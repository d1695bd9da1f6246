// The one place that names the terminal library.
export {
  type Component,
  compositeTuiLine,
  decodeKittyPrintable,
  Editor,
  Input,
  type KeyId,
  matchesKey,
  ProcessTerminal,
  setCapabilities,
  stripTerminalSequences,
  TuiAltScreen,
  type TuiMouseEvent,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from '@earendil-works/pi-tui';
