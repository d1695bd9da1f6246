import { dueFor } from '../delivery/due.ts';
import type { Delivery, Run } from '../state.ts';

// A question that other work has gone before is kept, so that it has the same id if it is asked again unchanged.

export function putAside(delivery: Delivery): void {
  const { question } = delivery;
  if (question) delivery.aside = { question, due: question.kind === 'branch' ? 'name' : question.kind };
  delivery.question = null;
}

export function putJobAside(run: Run): void {
  const { job } = run;
  const delivery = run.deliveries.find(({ id }) => id === job?.delivery);
  if (delivery && job?.question) delivery.aside = { question: job.question, due: job.kind };
  run.job = null;
}

/** Forgets each question whose step is no longer due, or has asked something else. */
export function forgetOvertaken(run: Run): void {
  for (const delivery of run.deliveries.filter(({ aside }) => aside)) {
    const due = delivery.aside?.due;
    const isDue = due === 'after_pr' ? delivery.is_last_out : dueFor(run, delivery)?.kind === due;
    if (!isDue || delivery.question || (run.job?.delivery === delivery.id && run.job.question)) delivery.aside = null;
  }
}
