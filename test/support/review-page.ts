import { openPaired } from './web-page.ts';

/** Runs the plan until it waits for an answer, and opens the page of its first task. */
export async function openFirstTask(box, width, gate = 'gated') {
  await box.question('--yes', '--gate', gate);
  return openTask(box, width);
}

export function openTask(box, width, index = 0) {
  const [{ id, tasks }] = box.runs();
  return openPaired(box, width, `/run/${id}/task/${encodeURIComponent(tasks[index].key)}`);
}

export function button(page, name) {
  return page.getByRole('button', { name, exact: true });
}

export function section(page, name) {
  return page.getByRole('region', { name, exact: true });
}

export function file(page, path) {
  return page.getByRole('article', { name: path, exact: true });
}

/** The row of the diff that has this code, with the findings and comments under it. */
export function row(page, code) {
  return page.locator('.diff-row', { has: page.locator('.line > code', { hasText: code }) });
}

/** `line` is such as "added line 2". */
export async function commentOn(page, path, line, text) {
  await button(file(page, path), `Comment on ${line}`).click();
  await page.getByLabel(`Your comment on ${path}`).fill(text);
  await button(page, 'Done').click();
}

export async function sendComments(page, note = '') {
  await page.getByRole('button', { name: /^Ask for changes/ }).click();
  if (note) await page.getByLabel('A general note').fill(note);
  await page.getByRole('button', { name: /^Send \d/ }).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

/** The button is off for a moment after a change is shown. */
export function untilApprovable(page) {
  return page.getByRole('button', { name: 'Approve', exact: true, disabled: false }).waitFor();
}
