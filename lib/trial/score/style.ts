export const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#d8dde3, #39414b); --panel: light-dark(#f4f6f8, #1b2129);
  --accent: light-dark(#1f5fbf, #79b0ff) }
body { margin: 0; font: 16px/1.5 system-ui, sans-serif; color: light-dark(#1c2128, #e4e9ef);
  background: light-dark(#fff, #10141a) }
main { max-width: 58rem; margin: auto; padding: 2rem 1.25rem; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.7rem } h2 { margin: 2.2rem 0 .7rem; font-size: 1.15rem } h3 { margin: 1.5rem 0 0 }
p { margin: .4rem 0 } .task { white-space: pre-wrap }
.dim, dt, thead, .axis { color: light-dark(#59636e, #9aa5b1) } p.dim { font-size: .9rem }
.pass { color: light-dark(#17753a, #5fd182) } .fail { color: light-dark(#b8232c, #ff8b86) }
.verdict { margin-top: 1.2rem; padding: .8rem 1rem; border-left: 4px solid var(--accent); background: var(--panel);
  font-weight: 600 }
.chart { display: grid; grid-template-columns: fit-content(30%) minmax(0, 1fr) auto; gap: 0 1.2rem;
  align-items: center }
svg { width: 100%; height: 2.6rem; overflow: visible } .none { line-height: 2.6rem }
.grid { stroke: var(--line) } .range { stroke: var(--accent); stroke-width: 8; opacity: .4 }
circle { fill: var(--accent) }
.axis { position: relative; height: 1.5rem; font-size: .8rem; white-space: nowrap }
.axis span { position: absolute; transform: translateX(-50%) }
.scroll { margin-top: 1.2rem; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: .45rem .6rem; border-bottom: 1px solid var(--line); text-align: right }
tr > :first-child { padding-left: 0; text-align: left } tr > :last-child { text-align: left }
thead { font-size: .85rem }
details { border-top: 1px solid var(--line) } summary { padding: .45rem 0; cursor: pointer }
summary span { margin-left: .6rem }
dl { display: grid; grid-template-columns: 6rem minmax(0, 1fr); gap: .4rem 1rem; margin: 0 0 .8rem;
  padding: .8rem 1rem; background: var(--panel); font-size: .9rem; align-items: baseline }
dd { margin: 0; white-space: pre-wrap } dd, code { font-family: ui-monospace, monospace; font-size: .85rem }
`;
