import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { testBox } from './box.ts';
import { until } from './until.ts';

/** An agent that notes how it was started, and then each line that it is sent. A line "do ..." is run. */
const LISTENER = `
printf '%s\\n' "$#" >> "$BOX/starts"
printf '%s' "$1" > "$BOX/argument"
event() { echo '{"session_id":"3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b","timestamp":"2030-01-01T00:00:00Z","hook_event_name":"'$1'","tool_name":"'$2'"}' | "$KLIQUE_BIN" hook; echo; }
[ -z "$HOOKED" ] || event SessionStart
echo "listening as $$"
while IFS= read -r line; do
  printf '%s\\n' "$line" >> "$BOX/heard"
  case $line in "do "*) eval "\${line#do }" ;; esac
done`;

/** The listener, telling its state through `event` as Claude Code does through hooks. */
export const HOOKED = { profiles: { hooked: { program: 'HOOKED=1 listener', adapter: 'claude' } } };

export function listening({ config, ...options } = {}) {
  const box = testBox({ plan: null, config: { default_program: 'listener', ...config }, ...options });
  box.program('listener', LISTENER);
  return box;
}

export function pidOf(box, instance) {
  const read = () => Number(/listening as (\d+)/.exec(box.tmux('capture-pane', '-p', '-t', paneOf(instance)))?.[1]);
  return box.until('the agent to listen', read);
}

export async function instances(box) {
  return JSON.parse((await box.expectExit(0, 'ls', '--json')).stdout);
}

export async function instanceNamed(box, title) {
  return (await instances(box)).find((instance) => instance.title === title);
}

/** Makes an instance, and returns it as `ls` shows it. */
export async function make(box, title, ...flags) {
  await box.expectExit(0, 'new', ...flags, '--', title);
  return instanceNamed(box, title);
}

/** Waits until `ls` shows these values for it, and returns it. */
export function becomes(box, title, wanted) {
  const context = async () => JSON.stringify(await instances(box), null, 2) + box.engineLog();
  const check = async () => {
    const instance = await instanceNamed(box, title);
    return Object.entries(wanted).every(([key, value]) => instance[key] === value) && instance;
  };
  return until(`${title} to have ${JSON.stringify(wanted)}`, check, context);
}

export function paneOf({ id }) {
  return `=adhoc-${id}:`;
}

/** The lines of a file in the box's own folder, which may not exist yet. */
export function linesOf(box, name) {
  return existsSync(join(box.root, name)) ? box.read(`../${name}`).split('\n').slice(0, -1) : [];
}

export async function hasLines(box, name, count) {
  await box.until(`${count} lines in ${name}`, () => linesOf(box, name).length >= count);
  return linesOf(box, name);
}
