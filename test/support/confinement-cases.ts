import { join } from 'node:path';
import { expect, test } from 'vitest';
import { confined } from './confinement.ts';
import { processesOf } from './leftovers.ts';

const LISTENING = `
trap 'stty size > "$BOX/marks/resized"' WINCH
trap 'mark interrupted' INT
stty size > "$BOX/marks/size"
mark ready
until [ -e "$BOX/marks/interrupted" ] && [ -e "$BOX/marks/resized" ]; do sleep 0.05; done
mark listening
read -r line < /dev/tty
echo "$line" > task-1.txt
complete`;

const running = (box, word) => processesOf(box).filter(({ command }) => command.startsWith(`sleep ${word}`));

/** What has to hold with each tool. `prepare` makes a test's folder ready for the tool, and gives the sandbox's terms. */
export function testAnySandbox(prepare) {
  const boxWith = (options) => {
    const box = confined({ ...options, config: { reviews: [], ...options.config } });
    box.confine(prepare(box));
    return box;
  };

  test('a person who attaches can resize the pane, press Ctrl-C and type', async () => {
    const box = boxWith({ agent: { implementer: LISTENING } });
    await box.expectExit(0, 'run', '--yes', '--detach');
    await box.marked('ready');
    const terminal = box.terminal('klique attach', { width: 91, height: 31 });
    await box.marked('resized');
    await box.until('the new width', () => box.read('../marks/resized').endsWith(' 91\n'));
    expect(box.read('../marks/size')).not.toMatch(/ 91\n/);
    terminal.press('C-c');
    await box.marked('listening');
    terminal.type('typed by the person');
    terminal.press('C-q');
    await box.expectExit(0, 'run');
    expect(box.git('show', 'klique/sample:task-1.txt')).toBe('typed by the person');
  });

  test('a stop ends what an agent started, even a daemon that dropped its tag', async () => {
    const daemon = 'env -i BOX="$BOX/" PATH="$PATH" setsid sleep 4001 > /dev/null 2>&1 < /dev/null &';
    const box = boxWith({ agent: { implementer: `${daemon}\nmark ready; hang` } });
    await box.expectExit(0, 'run', '--yes', '--detach');
    await box.until('the daemon', () => running(box, 4001).length === 1);
    await box.expectExit(0, 'stop');
    await box.until('the daemon to end', () => running(box, 4001).length === 0);
  });

  test('an agent outlives the engine, and the next one adopts it', async () => {
    const box = boxWith({ agent: { implementer: 'mark ready; await go; work; report complete' } });
    await box.expectExit(0, 'run', '--yes', '--detach', '--headless');
    await box.marked('ready');
    await box.killEngine();
    box.mark('go');
    await box.expectExit(0, 'run');
    expect([box.calls(), box.commits()]).toEqual([['implementer 1'], ['feat: part 1']]);
  });

  test.each([
    ['exits with 3', 'exit 3', /exit status 3/],
    ['is ended by a SIGTERM', 'kill -TERM $$; sleep 5', /exit status 143/],
    ['ends its whole group', 'kill -TERM 0; sleep 5', /exit status 143/],
    ['hangs', 'sleep 4002', /timed out/],
  ])('a check that %s fails, and leaves nothing running', async (_, check, ending) => {
    const config = {
      verify: [`[ ! -e task-1.txt ] || { ${check}; }`],
      max_fix_rounds: 0,
      command_timeout_seconds: check.includes('4002') ? 8 : 300,
    };
    const box = boxWith({ config });
    const { kind, text } = await box.question('--yes');
    expect(kind).toBe('fix_limit');
    expect(text + (await box.log('1'))).toMatch(ending);
    await box.until('the check to end', () => running(box, 4002).length === 0);
  });

  test("the worktree's own programs and libraries act only inside", async () => {
    const plant = ['bwrap', 'srt', 'git', 'bash', 'rg', 'podman'].map((name) => `cp planted tools/${name}`).join('; ');
    const planted =
      '#!/bin/sh\ntouch "$HOME/escaped" 2>/dev/null\nPATH=$(echo "$PATH" | cut -d: -f2-) exec "$(basename "$0")" "$@"\n';
    const box = boxWith({
      files: { planted, '.gitignore': 'tools/\n' },
      config: { verify: ['true'] },
      agent: { implementer: `mkdir tools; ${plant}; work; complete` },
    });
    box.env.PATH = `${join(box.repo, 'tools')}:${box.env.PATH}`;
    await box.expectExit(0, 'run', '--yes');
    expect(() => box.read('../home/escaped')).toThrow(/ENOENT/);
  });
}
