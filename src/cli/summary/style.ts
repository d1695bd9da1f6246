import { TIMELINE_STYLE } from '../../drawing/style.ts';

export const STYLE = `${TIMELINE_STYLE}
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --text: #1c2128; --soft: #59636e; --line: #d8dde3; --shade: #e6eaef;
  --good: #1a7f37; --bad: #c62828; --warn: #9a6100; --link: #0b5cc4;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0f1318; --card: #181d24; --text: #e4e9ef; --soft: #9aa5b1; --line: #303842; --shade: #252c35;
    --good: #56c271; --bad: #ff8279; --warn: #e9b143; --link: #79b2ff;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 64rem; margin: 0 auto; padding: 2rem 1rem 4rem; }
h1, h3, h4, p, ul, dl, dd, pre { margin: 0; }
h1 { font-size: 1.5rem; line-height: 1.25; margin-bottom: .25rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 .6rem; }
h3 { font-size: 1rem; }
h4 { font-size: .9rem; }
a { color: var(--link); }
code, pre { font: .85rem/1.45 ui-monospace, Menlo, Consolas, monospace; }
pre, .said { white-space: pre-wrap; }
small, .facts, .quiet, summary, dt, th { color: var(--soft); font-size: .85rem; }
summary { cursor: pointer; }
.good, .done .mark:not(.bad, .warn, .quiet) { color: var(--good); }
.bad { color: var(--bad); }
.warn, .waiting h3 .mark, .marked h3 .mark { color: var(--warn); }
.command { padding: .15rem .4rem; border-radius: 4px; background: var(--shade); color: var(--text); user-select: all; }

header { padding-left: 1rem; border-left: 6px solid var(--person); }
header.done { border-color: var(--good); }
header.running { border-color: var(--implement); }
article, .list, .tiles > div { background: var(--card); border: 1px solid var(--line); border-radius: 8px; padding: .75rem 1rem; }
article { margin-bottom: .6rem; }
article > :not(h3, .facts), .attempts > :not(summary) { margin-top: .6rem; }
.whose { margin: 1rem 0 .4rem; }
.whose small { font-weight: normal; }
.whose + .list { margin-bottom: .6rem; }
.run { border-left-width: 6px; }
.run.needs_you, .run.done_with_concerns { border-left-color: var(--person); }
.run.running { border-left-color: var(--implement); }
.run.done { border-left-color: var(--good); }
.run h3 small { font-weight: normal; }
.question, .task.waiting, .task.marked, .list.alerts { border-color: var(--person); }
.question dl { display: grid; grid-template-columns: auto 1fr; gap: .4rem 1rem; padding-top: .75rem; border-top: 1px solid var(--line); }
.list { list-style: none; padding-block: .2rem; }
.list li { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: center; gap: .25rem 1rem; padding: .55rem 0; }
.list li + li { border-top: 1px solid var(--line); }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(10rem, 1fr)); gap: .6rem; }
.tiles b { display: block; font-size: 1.2rem; }

.task .legend { margin: .25rem 0 0; color: var(--soft); font-size: .8rem; }
.task:is(.planned, .skipped, .stale) h3 { color: var(--soft); }
.task:target { outline: 2px solid var(--link); }
.title { margin-left: .3rem; }
.points { padding: 0; list-style: none; }
.points li { display: grid; grid-template-columns: 1.3rem minmax(0, 1fr); }
.finding { padding-left: .7rem; border-left: 3px solid var(--bad); font-size: .9rem; }
.finding.approved { border-color: var(--good); }
.finding.approved h4 { font-weight: normal; }
.attempts > .finding + .finding { margin-top: .25rem; }
.finding ul { padding-left: 1.1rem; }
table { width: 100%; border-collapse: collapse; font-size: .85rem; }
th, td { padding: .3rem .6rem .3rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th, td + td { overflow-wrap: normal; }

@media (max-width: 40rem) {
  main { padding: 1rem .6rem 2rem; }
  h1 { font-size: 1.25rem; }
  .question dl { grid-template-columns: minmax(0, 1fr); gap: .15rem; }
  .question dd { margin-bottom: .4rem; }
}
@media print {
  :root { --page: #fff; color-scheme: light; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
  main { max-width: none; padding: 0; }
  h2 { break-after: avoid; }
  article, .row, .tiles { break-inside: avoid; }
  .axis { position: relative; }
  details::details-content { content-visibility: visible; }
}
`;
