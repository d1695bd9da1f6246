import type { ComponentChildren } from 'preact';
import { firstLine } from '../../../text/words.ts';
import type { Question } from '../../server/pages.ts';
import { to } from '../router.ts';
import { Questions } from './question-card.tsx';
import { Text } from './text.tsx';

/** The questions of one run or planner. A night can leave dozens of gates, so several become a list. */
export function Waiting({ questions, place }: { questions: Question[]; place?: ComponentChildren }) {
  const gates = questions.filter(({ kind }) => kind === 'task_gate');
  const [first, second] = gates;
  const isListed = first !== undefined && second !== undefined;
  const others = isListed ? questions.filter(({ kind }) => kind !== 'task_gate') : questions;
  return (
    <>
      {isListed && (
        <article class="card question">
          {place && <div class="facts">{place}</div>}
          <h3>{gates.length} tasks wait for your approval</h3>
          <ul class="gates">
            {gates.map((gate) => (
              <li key={gate.id}>
                <a href={to.answer(gate)}>
                  <Text>{firstLine(gate.text).replace(/ — [^—]*$/, '')}</Text>
                </a>
              </li>
            ))}
          </ul>
          <div class="buttons">
            <a class="button primary" href={to.answer(first)}>
              Review them in turn
            </a>
          </div>
        </article>
      )}
      <Questions questions={others} place={place} />
    </>
  );
}
