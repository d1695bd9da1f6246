/** Work has cool colours and a full-height bar. Waits are warm or grey, and thin, so that colour is not the only sign. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --text: #1c2128; --soft: #59636e; --line: #d8dde3; --shade: #e6eaef;
  --good: #1a7f37; --bad: #c62828; --warn: #9a6100; --link: #0b5cc4;
  --implement: #2f6fdb; --fix: #8fb8f7; --review: #8a4fd3; --checks: #14967f; --klique: #66707c;
  --person: #e8960c; --limit: #d6453d; --idle: #aeb6bf; --replay: #6fd3c0; --turn: #c9b98f; --held: #d1659b; --place: #8c6d3f; --watch: #9dbf6b; --queue: #b8a9d9;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0f1318; --card: #181d24; --text: #e4e9ef; --soft: #9aa5b1; --line: #303842; --shade: #252c35;
    --good: #56c271; --bad: #ff8279; --warn: #e9b143; --link: #79b2ff;
    --implement: #4285f0; --fix: #a9cbff; --review: #ab7df0; --checks: #2bbfa4; --klique: #8a95a2;
    --person: #f0a62e; --limit: #f0655c; --idle: #5b6570; --replay: #a5eadc; --turn: #8f835f; --held: #e487b6; --place: #d9c08f; --watch: #6f8f45; --queue: #75689a;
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
small, .facts, .aside, .quiet, summary, dt, th { color: var(--soft); font-size: .85rem; }
summary { cursor: pointer; }
.aside { margin-top: .4rem; }
.good, .done .mark:not(.bad, .warn, .quiet) { color: var(--good); }
.bad { color: var(--bad); }
.warn, .waiting h3 .mark, .marked h3 .mark { color: var(--warn); }
.command { padding: .15rem .4rem; border-radius: 4px; background: var(--shade); color: var(--text); user-select: all; }

header { padding-left: 1rem; border-left: 6px solid var(--person); }
header.done { border-color: var(--good); }
header.running { border-color: var(--implement); }
article, .list, .tiles > div, .timeline { background: var(--card); border: 1px solid var(--line); border-radius: 8px; padding: .75rem 1rem; }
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

.implement { --kind: var(--implement); } .fix { --kind: var(--fix); } .review { --kind: var(--review); }
.checks { --kind: var(--checks); } .klique { --kind: var(--klique); } .person { --kind: var(--person); }
.replay { --kind: var(--replay); } .turn { --kind: var(--turn); }
.held_back { --kind: var(--held); } .place { --kind: var(--place); } .watch { --kind: var(--watch); }
.queue { --kind: var(--queue); } .limit { --kind: var(--limit); } .idle { --kind: var(--idle); } .cut { --kind: var(--shade); }
svg { display: block; width: 100%; }
rect { fill: var(--kind); }
.shares { height: 1.5rem; border-radius: 6px; }
.track { height: .9rem; }
.track .pair { opacity: .25; }
.track :is(.turn, .held_back, .place, .person, .limit, .queue, .watch, .idle) { transform: translateY(30%) scaleY(.4); }
.legend { display: flex; flex-wrap: wrap; gap: .1rem 1.1rem; margin: .5rem 0 .9rem; padding: 0; list-style: none; font-size: .9rem; }
.legend i { display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 2px; background: var(--kind); }
.task .legend { margin: .25rem 0 0; color: var(--soft); font-size: .8rem; }

.timeline { --name: 15rem; --time: 5.5rem; position: relative; }
.cuts { position: absolute; top: .75rem; left: calc(1rem + var(--name)); width: calc(100% - 2rem - var(--name) - var(--time)); height: calc(100% - 1.5rem); }
.row { position: relative; display: grid; grid-template-columns: var(--name) minmax(0, 1fr) var(--time); align-items: center; font-size: .85rem; line-height: 1.6rem; }
.row > :is(a, span) { padding-right: .6rem; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; color: inherit; text-decoration: none; }
.row:not(.axis):nth-of-type(odd) { background: #8881; }
.row.row:not(.axis):hover { background: #8883; }
.row small { text-align: right; font-size: .8rem; white-space: nowrap; }
.dense .row:not(.axis) { line-height: 1.1rem; font-size: .8rem; }
.dense .track { height: .75rem; }
.axis { position: sticky; top: 0; z-index: 1; background: var(--card); border-bottom: 1px solid var(--line); color: var(--soft); font-size: .8rem; }
.axis div { grid-column: 2; display: grid; grid-template-columns: 1fr 2fr 2fr 2fr 1fr; text-align: center; white-space: nowrap; }
.axis span:first-child { text-align: left; }
.axis span:last-child { direction: rtl; text-align: right; }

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
  .timeline { --name: 0rem; --time: 0rem; }
  .row { grid-template-columns: minmax(0, 1fr) auto; }
  .row .track, .axis div { grid-area: 2 / 1 / auto / -1; }
  .axis div { grid-template-columns: 1fr 1fr; }
  .axis span:not(:first-child, :last-child) { display: none; }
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
