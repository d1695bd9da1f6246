/** A `pr_command` can print anything as its URL, and only a web address may become a link. */
export function isWebAddress(url: string): boolean {
  return /^https?:\/\/\S+$/i.test(url);
}
