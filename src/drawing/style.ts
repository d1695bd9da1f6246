/**
 * Work has cool colours and a full-height bar. Waits are warm or grey, and thin, so that colour is not the only sign.
 * The page that holds the drawing sets --card, --line, --shade and --soft.
 */
export const TIMELINE_STYLE = `
:root, :host {
  --implement: #2f6fdb; --fix: #8fb8f7; --review: #8a4fd3; --checks: #14967f; --klique: #66707c;
  --person: #e8960c; --limit: #d6453d; --idle: #aeb6bf; --replay: #6fd3c0; --turn: #c9b98f; --held: #d1659b; --place: #8c6d3f; --watch: #9dbf6b; --queue: #b8a9d9;
}
@media screen and (prefers-color-scheme: dark) {
  :root, :host {
    --implement: #4285f0; --fix: #a9cbff; --review: #ab7df0; --checks: #2bbfa4; --klique: #8a95a2;
    --person: #f0a62e; --limit: #f0655c; --idle: #5b6570; --replay: #a5eadc; --turn: #8f835f; --held: #e487b6; --place: #d9c08f; --watch: #6f8f45; --queue: #75689a;
  }
}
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
.legend small { color: var(--soft); font-size: .85rem; }
.legend i { display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 2px; background: var(--kind); }

.timeline { --name: 15rem; --time: 5.5rem; position: relative; padding: .75rem 1rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
.cuts { position: absolute; top: .75rem; left: calc(1rem + var(--name)); width: calc(100% - 2rem - var(--name) - var(--time)); height: calc(100% - 1.5rem); }
.row { position: relative; display: grid; grid-template-columns: var(--name) minmax(0, 1fr) var(--time); align-items: center; font-size: .85rem; line-height: 1.6rem; }
.row > :is(a, span) { padding-right: .6rem; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; color: inherit; text-decoration: none; }
.row:not(.axis):nth-of-type(odd) { background: #8881; }
.row.row:not(.axis):hover { background: #8883; }
.row small { color: var(--soft); text-align: right; font-size: .8rem; white-space: nowrap; }
.dense .row:not(.axis) { line-height: 1.1rem; font-size: .8rem; }
.dense .track { height: .75rem; }
.axis { position: sticky; top: 0; z-index: 1; background: var(--card); border-bottom: 1px solid var(--line); color: var(--soft); font-size: .8rem; }
.axis div { grid-column: 2; display: grid; grid-template-columns: 1fr 2fr 2fr 2fr 1fr; text-align: center; white-space: nowrap; }
.axis span:first-child { text-align: left; }
.axis span:last-child { direction: rtl; text-align: right; }
.aside { margin: .4rem 0 0; color: var(--soft); font-size: .85rem; }

@media (max-width: 40rem) {
  .timeline { --name: 0rem; --time: 0rem; }
  .row { grid-template-columns: minmax(0, 1fr) auto; }
  .row .track, .axis div { grid-area: 2 / 1 / auto / -1; }
  .axis div { grid-template-columns: 1fr 1fr; }
  .axis span:not(:first-child, :last-child) { display: none; }
}
`;
