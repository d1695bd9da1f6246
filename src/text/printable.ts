// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are this file's subject
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const ESCAPE_SEQUENCES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))/g;

/** Spells out control characters, so that outside text cannot move the cursor, retitle a window or hide a command. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(CONTROLS, (character) => {
    const code = character.charCodeAt(0);
    return code > 0xff ? `\\u${code.toString(16)}` : `\\x${code.toString(16).padStart(2, '0')}`;
  });
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ').trim();
}

export function withoutEscapes(text: string): string {
  return text.replace(ESCAPE_SEQUENCES, '');
}

/** A program's output without its colours and progress-bar redraws. */
export function plainOutput(output: string): string {
  const lines = withoutEscapes(output).split(/\r*\n/);
  return printable(lines.map((line) => line.slice(line.lastIndexOf('\r') + 1)).join('\n'));
}

/** JSON.stringify leaves C1 controls as they are, and some terminals obey them. */
export function printableJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    /[\x7f-\x9f]/g,
    (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
  );
}

/** An agent's words within a line, between marks that they cannot close. */
export function said(text: string): string {
  return `“${oneLine(text).replace(/[“”]/g, '"')}”`;
}
