import { Store, useStore } from '../store.ts';
import { Text } from './text.tsx';

const SHOWN_MS = 5000;

const news = new Store('');
let timer: ReturnType<typeof setTimeout> | undefined;

/** Shows a sentence for a few seconds, and has a screen reader say it. */
export function announce(text: string): void {
  if (!text) return;
  clearTimeout(timer);
  news.set(text);
  timer = setTimeout(() => news.set(''), SHOWN_MS);
}

export function News() {
  const text = useStore(news);
  return (
    <div class="news" role="status">
      {text && (
        <p>
          <Text>{text}</Text>
        </p>
      )}
    </div>
  );
}
