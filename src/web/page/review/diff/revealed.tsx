/** Every character that draws nothing, passes for a space, or reorders its neighbours. A tab and a space are plain. */
const INVISIBLE = /((?![\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

export function hasInvisible(text: string): boolean {
  return INVISIBLE.test(text);
}

/** Code or a path, with each invisible character shown by its number. */
export function Revealed({ text }: { text: string }) {
  const parts = text.split(INVISIBLE);
  return <>{parts.map((part, index) => (index % 2 ? <span class="invisible">{nameOf(part)}</span> : part))}</>;
}

/** The same, for a label. */
export function revealed(text: string): string {
  return text.replace(new RegExp(INVISIBLE, 'gu'), (character) => `<${nameOf(character)}>`);
}

export function Path({ path }: { path: string }) {
  return (
    <span class="path">
      <Revealed text={path} />
    </span>
  );
}

function nameOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}
