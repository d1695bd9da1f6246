/**
 * The agent CLIs under contract: the default export of each file in ../clis.
 *
 * name              The program, and the start of the names of its own test files.
 * package, version  What npm installs.
 * node              Optional: the least version of Node that it needs. If the tests run on an older one, micromamba gets it.
 * wire              Its API's format, with its own tools for the scripted model's actions. See anthropic-wire.ts.
 * setUp             (box, { url, key }) makes the box that of a person who has used it in this repository, with
 *                   its own retries off where they can be. Returns the paths of that person's settings files.
 * unattended        Flags with which it edits and runs commands without asking.
 * freeHand          Flags with which it does anything, with no sandbox of its own.
 * runsCommands      Files that can make it run a command and that a new user lacks, from the home folder.
 * deniesPush        Its adapter keeps an implementer from pushing.
 * givesCost         Its adapter gives a cost beside the tokens.
 * givesTokens       False for a CLI that tells no tokens, whose attempts must then have none.
 * acp               Optional, for an ACP agent: `asking` has the flags with which it asks before a command.
 * report            Optional: (turn, status, text) reports in another way than by the brief's command.
 * inDepth           Optional: opts in to the slower tests. `asking` has the `flags` with which it asks before a command
 *                   (`action` adds to the model's action), what the dialog `shows`, and the `key` that approves.
 */
export const CLIS = Object.values(import.meta.glob('../clis/*.ts', { eager: true, import: 'default' }));

/** Those that KLIQUE_CLI lists, or else those that vitest's `-t` names, or else all. */
export function pickClis(list, pattern) {
  if (list) return list.split(',').map(cliNamed);
  const named = CLIS.filter(({ name }) => new RegExp(`\\b${name}\\b`).test(pattern?.source ?? ''));
  return named.length > 0 ? named : CLIS;
}

export function cliNamed(wanted) {
  const cli = CLIS.find(({ name }) => name === wanted);
  if (cli) return cli;
  throw new Error(`No file in test/real/clis is for "${wanted}". Use ${CLIS.map(({ name }) => name).join(', ')}.`);
}
