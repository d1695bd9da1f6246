const NOTICE = 'set @typed 1 ; set key-table root ; send-keys';

// A semicolon would end the command.
const PRINTABLE = Array.from({ length: 94 }, (_, index) => String.fromCharCode(33 + index)).filter(
  (key) => key !== ';',
);
const NAMED = 'Space Enter Tab BTab BSpace Escape Up Down Left Right Home End PPage NPage DC'.split(' ');
const CONTROL = [...'acdefgjklnopqrstuvwxyz'].map((letter) => `C-${letter}`);

const bindingOf = (key: string) => {
  const word = key === "'" ? `"'"` : `'${key}'`;
  return `bind -T watching ${word} { ${NOTICE} -- ${word} }`;
};

/**
 * The first key that a person types goes on to the agent, sets `@typed` and leaves the key table `watching`, which tells
 * typing from watching without seeing what is typed. Before 3.3, tmux cannot send on the key that `Any` matched. So
 * there each common key has its own binding, and any other reaches the agent unnoticed.
 */
export const TYPING_KEYS = `
%if #{m:3.[012]*,#{version}}
${[...PRINTABLE, ...NAMED, ...CONTROL].map(bindingOf).join('\n')}
%else
bind -T watching Any '${NOTICE}'
%endif`;
