import { useEffect } from 'preact/hooks';
import { useTitle } from '../parts/page.tsx';

export function UnpairedPage({ isLinkUsed }: { isLinkUsed: boolean }) {
  const title = isLinkUsed ? 'That link no longer works' : 'This browser is not paired';
  useTitle(title);
  // The new link may be opened in another tab, which then stores the key.
  useEffect(() => {
    const reload = () => location.reload();
    addEventListener('storage', reload);
    return () => removeEventListener('storage', reload);
  }, []);
  return (
    <div class="card message">
      <h1>{title}</h1>
      <p class="soft">
        {isLinkUsed
          ? 'A link pairs one browser, and only for a few minutes. If you did not use this one, look over the paired browsers with klique web list.'
          : 'klique shows nothing to a browser that was never paired, or whose pairing was revoked.'}
      </p>
      <h2>To get a new link</h2>
      <ul>
        <li>
          Press Enter in the terminal where <code>klique web</code> runs.
        </li>
        <li>
          Or, in a browser that is paired, open <b>Browsers</b> and choose <b>Make a link</b>.
        </li>
      </ul>
    </div>
  );
}
