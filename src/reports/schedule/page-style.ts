export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f6f8fa; --line: #d8dee4; --text: #1f2328; --quiet: #59636e;
  --good: #116329; --good-fill: #e6f6ea; --bad: #b3261e; --bad-fill: #fdecea; --wary: #7d4e00; --wary-fill: #fff4d1;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0d1117; --panel: #161b22; --line: #30363d; --text: #e6edf3; --quiet: #9ea7b3;
    --good: #6fdd8b; --good-fill: #12261c; --bad: #ff9d95; --bad-fill: #2d1719; --wary: #eac54f; --wary-fill: #2b2211;
  }
}
body { margin: 0; padding: 24px; background: var(--page); color: var(--text); font: 14px/20px system-ui, sans-serif }
h1 { margin: 0 0 6px; font-size: 20px }
p { margin: 0 }
small { display: block; color: var(--quiet); font-size: 12px; line-height: 17px; font-weight: 400 }
form:not([hidden]) { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; margin-top: 16px }
input, select, button {
  padding: 6px 10px; border: 1px solid var(--line); border-radius: 6px; background: var(--page); color: inherit; font: inherit;
}
input[type=search] { flex: 0 1 300px }
output { margin-left: auto; color: var(--quiet) }
button { position: sticky; left: 8px; margin: 8px; cursor: pointer }
#matrix { margin-top: 12px; max-height: 78vh; overflow: auto; border: 1px solid var(--line); border-radius: 8px }
table { width: 100%; border-spacing: 0 }
th, td { padding: 7px 12px; border: solid var(--line); border-width: 0 1px 1px 0; text-align: left; vertical-align: top }
tr > :last-child { border-right: 0 }
tbody tr:last-child > * { border-bottom: 0 }
th { position: sticky; font-weight: 600 }
thead th { top: 0; z-index: 2; min-width: 70px; background: var(--panel) }
thead th:first-child { left: 0; z-index: 3 }
tbody th { left: 0; z-index: 1; min-width: 190px; background: var(--page); overflow-wrap: anywhere }
td b { font-weight: 600; white-space: nowrap }
td small { min-width: 150px }
td small + small { margin-top: 4px }
thead small { white-space: nowrap }
.terse thead small { white-space: normal }
.terse td small { display: none }
mark { padding: 1px 7px; border-radius: 9px; background: var(--bad); color: var(--page); font-size: 11px; white-space: nowrap }
.yes { background: var(--good-fill); color: var(--good) }
.no, .not-checked { color: var(--quiet) }
.stuck .no { background: var(--bad-fill); color: var(--bad) }
.blocked, .evicted { background: var(--wary-fill); color: var(--wary) }
.yes b::before { content: '✓ ' }
.no b::before, .blocked b::before, .evicted b::before { content: '✕ ' }
summary { margin-top: 20px; font-size: 15px; font-weight: 600; cursor: pointer }
#findings { margin: 0; padding: 0 }
#findings li { display: grid; grid-template-columns: 80px 1fr; padding: 8px 0; border-bottom: 1px solid var(--line) }
#findings p { white-space: pre-wrap; overflow-wrap: anywhere }
.error b { color: var(--bad) }
.warning b { color: var(--wary) }
.notice b { color: var(--quiet) }
dl { display: grid; grid-template-columns: auto 1fr 1fr; gap: 12px 24px }
dt { font-weight: 600 }
dd { margin: 0 }
footer { margin-top: 20px; color: var(--quiet); font-size: 12px }
`;
