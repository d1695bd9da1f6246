import type { ComponentChildren } from 'preact';
import { shortName } from '../../../text/short-name.ts';
import { count } from '../../../text/words.ts';
import type { Reading } from '../../server/routes.ts';
import { Badge } from '../parts/badge.tsx';
import { Progress, RunState } from '../parts/run-state.tsx';
import { OuterLink, Text, visible } from '../parts/text.tsx';
import { Time } from '../parts/time.tsx';
import { to } from '../router.ts';

type Home = Reading<'home'>;

const MAX_UNDER_WAY = 4;

interface RowProps {
  name: string;
  repo: string;
  href: string;
  /** Stands at the other end of the name's line. */
  end: ComponentChildren;
  children: ComponentChildren;
}

export function Row({ name, repo, href, end, children }: RowProps) {
  return (
    <li class="entry">
      <div class="entry-name">
        <a class="whole" href={href}>
          <Text>{name}</Text>
        </a>{' '}
        <span class="soft" title={visible(repo)}>
          in <Text>{shortName(repo)}</Text>
        </span>
      </div>
      <div class="entry-end">{end}</div>
      <div class="facts">{children}</div>
    </li>
  );
}

export function RunRow({ run, isAsking }: { run: Home['runs'][number]; isAsking: boolean }) {
  const { id, path, repo, queued, spent, alerts, under_way: underWay, ended_at: endedAt } = run;
  return (
    <Row name={shortName(path)} repo={repo} href={to.run(id)} end={<RunState run={run} isAsking={isAsking} />}>
      {queued ? <Text>{`It ${queued.text}.`}</Text> : <Progress run={run} />}
      {endedAt && <Time at={endedAt} />}
      {spent.usd >= 0.005 && <span>${spent.usd.toFixed(2)}</span>}
      {alerts > 0 && <Badge tone="warn">{count(alerts, 'alert')}</Badge>}
      {run.pull_requests.map(({ label, url, state }) => (
        <OuterLink key={label} url={url}>
          <Text>{label}</Text>: {state}
        </OuterLink>
      ))}
      {underWay.slice(0, MAX_UNDER_WAY).map(({ address, title, activity }) => (
        <span key={address} class="one-line">
          <Text>{/^final(?:@|$)/.test(address) ? title : `Task ${address}: ${title}`}</Text>
          {activity && <Text>{` · ${activity}`}</Text>}
        </span>
      ))}
      {underWay.length > MAX_UNDER_WAY && <span>and {underWay.length - MAX_UNDER_WAY} more</span>}
    </Row>
  );
}

export function PlannerRow({ planner }: { planner: Home['planners'][number] }) {
  const { id, plan, repo, state, activity, request } = planner;
  const end = state === 'working' ? <Badge tone="busy">planning</Badge> : <Badge tone="warn">needs you</Badge>;
  return (
    <Row name={shortName(plan)} repo={repo} href={to.pane({ planner: id })} end={end}>
      <Text>{`The planner ${activity}.`}</Text>
      {request && (
        <span class="one-line">
          <Text>{request}</Text>
        </span>
      )}
    </Row>
  );
}

export function InstanceRow({ instance }: { instance: Home['instances'][number] }) {
  const { id, title, repo, status, detail, busy, branch, added, removed, pr_url: url } = instance;
  const tone = status === 'needs you' ? 'warn' : status === 'running' ? 'busy' : 'plain';
  return (
    <Row name={title} repo={repo} href={to.pane({ instance: id })} end={<Badge tone={tone}>{status}</Badge>}>
      <Text>{branch}</Text>
      {added + removed > 0 && (
        <span>
          +{added} −{removed}
        </span>
      )}
      {(busy ?? detail) && <Text>{busy ?? detail}</Text>}
      {url && <OuterLink url={url}>pull request</OuterLink>}
    </Row>
  );
}
