import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { summaryOf } from '../../src/client/summary/summary.ts';
import { keepSpent } from '../../src/store/attempts.ts';
import { keepEvidence } from '../../src/store/evidence.ts';
import { appendHistory } from '../../src/store/history.ts';
import { Home } from '../../src/store/home.ts';
import { apply } from '../../src/workflow/apply.ts';
import { isActive } from '../../src/workflow/queries.ts';
import { Driver } from '../workflow/driver.ts';
import { PLAN } from '../workflow/facts.ts';

export const MINUTE = 60_000;
export const EVENING = Date.parse('2030-03-04T22:00:00Z');
const SPENT = { tokens: { input: 12_000, cached: 240_000, output: 8000 }, usd: 0.5 };

/** The real workflow under a clock that the test turns, stored as the engine stores it. So hours take no time. */
export class Night extends Driver {
  // The driver's constructor sends the first event, before a field of this class could be set.
  send(action) {
    if (!this.home) {
      this.home = new Home(mkdtempSync(join(tmpdir(), 'kq-night-')));
      this.now = EVENING;
      onTestFinished(() => rmSync(this.home.folder, { recursive: true }));
    }
    const { state, entries } = apply(this.state, { ...action, plan: PLAN, at: new Date(this.now).toISOString() });
    this.state = state;
    appendHistory(this.home, this.run.id, entries);
    return this.passFreshCheck();
  }

  after(minutes) {
    this.now += Math.round(minutes * MINUTE);
    return this;
  }

  /** The agent at work takes this long, and reports. */
  agent(minutes, status, { spent = SPENT, ...said } = {}) {
    const { key, work } = this.run.tasks.find(isActive);
    const { op, role } = work.step;
    const folder = this.home.run(this.run.id, key, `${op}-${role}`);
    mkdirSync(folder, { recursive: true });
    const attempt = { op, role, program: 'agent', started_at: new Date(this.now).toISOString(), ms: minutes * MINUTE };
    keepSpent(folder, { ...attempt, ...spent });
    const report = { status, summary: '', issues: [], notes: [], unverified: [], ...said };
    return this.after(minutes).see({ kind: 'reported', report });
  }

  commit() {
    keepEvidence(this.home, this.run, this.run.tasks.find(isActive));
    return super.commit();
  }

  summary(hasEngine = true, files = new Map(), namesRepo = false) {
    return summaryOf(this.home, this.run, { now: this.now, hasEngine, files, namesRepo });
  }
}
