/** A browser lays out this many rows in a moment, where thousands would freeze it on each key. */
export const PAGE_ROWS = 100;

/** Runs in the page. It reads only the document, and writes only text. */
export const SCRIPT = `
const filters = document.getElementById('filters');
const matrix = document.getElementById('matrix');
const more = document.getElementById('more');
const noteList = document.getElementById('notes');
const notes = [...noteList.children].map((item) => item.textContent);
const rows = [...matrix.querySelector('tbody').rows].map((row) => ({
  row,
  name: row.cells[0].textContent.toLowerCase(),
}));
const CLASSES = { fits: ['yes'], barred: ['no', 'blocked', 'evicted'], broken: ['blocked', 'evicted'] };
let limit = ${PAGE_ROWS};

function hasAnswer(row, answer, pool) {
  if (answer === '') return true;
  if (answer === 'stuck') return row.className === 'stuck';
  const cells = pool === '' ? [...row.cells] : [row.cells[pool]];
  return cells.some((cell) => CLASSES[answer].includes(cell.className));
}

function spellOutNotes(row) {
  for (const mark of row.querySelectorAll('sup')) {
    const texts = mark.textContent.split(',').map((number) => notes[number - 1]);
    mark.parentNode.title = texts.join('\\n');
    mark.replaceWith(...texts.map((textContent) => Object.assign(document.createElement('small'), { textContent })));
  }
}

function show() {
  const { words, answer, pool, reasons, shown } = filters.elements;
  const wanted = words.value.toLowerCase().split(/\\s+/);
  let matching = 0;
  for (const { row, name } of rows) {
    const matches = wanted.every((word) => name.includes(word)) && hasAnswer(row, answer.value, pool.value);
    const isShown = matches && ++matching <= limit;
    if (isShown) spellOutNotes(row);
    row.toggleAttribute('hidden', !isShown);
  }
  matrix.classList.toggle('terse', !reasons.checked);
  more.hidden = matching <= limit;
  shown.value = matching + ' of ' + rows.length + ' workloads' + (more.hidden ? '' : ', first ' + limit + ' shown');
}

filters.addEventListener('submit', (event) => event.preventDefault());
filters.addEventListener('input', ({ target }) => {
  const { answer, pool } = filters.elements;
  if (target === pool && pool.value !== '' && answer.value === '') answer.value = 'fits';
  limit = ${PAGE_ROWS};
  show();
});
more.addEventListener('click', () => {
  limit *= 2;
  show();
});
filters.hidden = false;
noteList.hidden = true;
show();
`;
