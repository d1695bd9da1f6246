import { alertsOf, type Follower, progressOf } from '../../client/views/index.ts';
import { plain, print, printJson } from '../output.ts';
import { howToAnswer, newsOf, printNews, renderQuestion } from '../render.ts';
import { type Ending, EXIT_QUESTION, printEnding, printIfReviewed } from './ending.ts';

/** Follows a run where nobody can be asked, as plain lines or as JSON. Returns the exit code. */
export async function followPiped(
  follower: Follower,
  { json, detach, ending }: { json: boolean; detach: boolean; ending: Ending },
) {
  const shown = new Set<string>();
  for (let isFirst = true; ; isFirst = false, await follower.changed()) {
    const { view, questions, entries } = follower.read();
    if (json) for (const entry of newsOf(entries)) printJson(entry);
    else if (isFirst && entries.length === 0 && view.errand !== 'under_way')
      print(plain(`${view.path}: ${progressOf(view).progress}`));
    else printNews(entries);
    for (const question of questions.filter(({ id }) => !shown.has(id))) {
      shown.add(question.id);
      if (json) printJson({ event: 'question', ...question });
      else print(`\n${renderQuestion(question)}\n\n${howToAnswer(question)}`);
    }
    const code = ending(view, questions) ?? (detach ? 0 : questions.length > 0 && !view.busy ? EXIT_QUESTION : null);
    if (code === null) continue;
    const ofVerdict = await printIfReviewed(follower.plan, view, json);
    const alerts = alertsOf(view).length;
    if (json) printJson({ event: 'end', mode: view.mode, exit_code: ofVerdict ?? code, ...(alerts > 0 && { alerts }) });
    else if (ofVerdict === null) await printEnding(follower.plan, view);
    return ofVerdict ?? code;
  }
}
