import { shortId } from '../../../text/words.ts';
import type { Reading } from '../../server/routes.ts';
import { Section } from '../parts/page.tsx';
import { Prose, Text, visible } from '../parts/text.tsx';

type Page = Reading<'task'>;

const TIME = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit' });

export function Summary({ summary, last_round: round, implementer_notes: notes, task }: Page) {
  if (!summary && !task.under_way && !task.commit) return null;
  return (
    <Section title="The implementer says">
      <div class="card pile">
        {summary ? <Prose>{summary}</Prose> : <p class="soft">It has given no summary.</p>}
        {round?.summary && (
          <div>
            <span class="soft">In fix round {round.number}</span>
            <Prose>{round.summary}</Prose>
          </div>
        )}
        {notes.map((note) => (
          <p class="prose">
            <span class="soft">Note: </span>
            <Text>{note}</Text>
          </p>
        ))}
        {task.commit && <p class="soft">Committed as {shortId(task.commit)}.</p>}
      </div>
    </Section>
  );
}

/** Folded, unless there is nothing else to read yet. */
export function TextAndHistory({ text, history, tree }: Page) {
  return (
    <section class="evidence background" aria-label="Background">
      <details class="card" open={tree === null && history.length === 0}>
        <summary>The task's text</summary>
        <pre class="task-text">{visible(text ?? 'The plan no longer has this task.')}</pre>
      </details>
      {history.length > 0 && (
        <details class="card">
          <summary>
            History <span class="count">{history.length}</span>
          </summary>
          <ol class="history">
            {history.map(({ seq, at, text: said, detail }) => (
              <li key={seq}>
                <time class="soft">{TIME.format(new Date(at))}</time>
                <div class="prose">
                  <Text>{said}</Text>
                  {detail && <p class="soft">{visible(detail)}</p>}
                </div>
              </li>
            ))}
          </ol>
        </details>
      )}
    </section>
  );
}
