import { useState } from 'preact/hooks';

/** Text that is not sent yet. It outlasts a reload, and the empty text removes it. */
export function useDraft(name: string): [string, (text: string) => void] {
  const item = `klique draft ${name}`;
  const [typed, setTyped] = useState<{ item: string; text: string } | null>(null);
  const write = (text: string) => {
    setTyped({ item, text });
    if (text) localStorage.setItem(item, text);
    else localStorage.removeItem(item);
  };
  return [typed?.item === item ? typed.text : (localStorage.getItem(item) ?? ''), write];
}
