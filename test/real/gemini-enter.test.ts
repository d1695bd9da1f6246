import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { make } from '../support/instances.ts';

// Gemini CLI loses the Enter only on a slow machine. This stand-in for its input always loses the first.
const INPUT = String.raw`
show() { printf '\033[2J\033[H──────────────\n > %s\n' "$1"; }
PATH=$PATH:/usr/bin:/bin
stty -icanon -echo
show 'Type your message'
first=$(dd bs=1 count=1 2> /dev/null)
show '[Pasted Text]'
IFS= read -r rest
show '[Pasted Text] and a new line'
read -r _
echo "$first$rest" > "$BOX/heard"
show 'Type your message'
cat >> "$BOX/heard"`;

test('a program that draws nothing after Enter gets no second one', async () => {
  const box = testBox({ plan: null, config: { default_program: 'gemini --sandbox' } });
  box.program('gemini', `${INPUT.slice(0, INPUT.indexOf('IFS= read'))}cat > "$BOX/heard"`);
  await make(box, 'stalled');
  await box.expectExit(0, 'send', 'stalled', '.hello');
  expect(box.read('../heard')).toBe('hello \n');
});

test('Enter is pressed again while the message stays in the input, and then no more', async () => {
  const box = testBox({ plan: null, config: { default_program: 'gemini --sandbox' } });
  box.program('gemini', INPUT);
  await make(box, 'slow');
  await box.expectExit(0, 'send', 'slow', 'hello');
  expect(box.read('../heard')).toBe('hello \n');
});
