import { printable } from '../text/printable.ts';
import { isWebAddress } from '../text/web-address.ts';

/** Markup that is safe as it is. Any string that meets it is escaped. */
export class Html {
  constructor(readonly source: string) {}
}

type Content = Html | string | number | false | null | undefined | readonly Content[];

export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.map((part, index) => part + sourceOf(values[index])).join(''));
}

export function link(url: string): Html {
  return isWebAddress(url) ? html`<a href="${url}" rel="noreferrer">${url}</a>` : html`<code>${url}</code>`;
}

function sourceOf(content: Content): string {
  if (content instanceof Html) return content.source;
  if (content === false || content === null || content === undefined) return '';
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
