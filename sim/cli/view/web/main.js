// Starts the page, which shows a run, a flood or a sweep. The build joins these modules into one
// script by dropping `import` and `export`. So nothing is renamed on import, and no two modules use
// the same name at their top level.
import { readPage } from './data.js';
import { byId } from './dom.js';
import { showFlood } from './flood.js';
import { showRun } from './run.js';
import { showSweep } from './sweep.js';
import { Theme } from './theme.js';
/** @import {Flood, Run, Sweep} from './data.js' */

async function showPage() {
  const page = readPage();
  const theme = new Theme(page);
  document.title = `${page.title} · covey`;
  byId('title').textContent = page.title;
  byId('facts').textContent = page.facts;
  byId('notes').textContent = page.notes;
  if (page.kind === 'run') await showRun(/** @type {Run} */ (page), theme);
  else if (page.kind === 'flood') await showFlood(/** @type {Flood} */ (page), theme);
  else showSweep(/** @type {Sweep} */ (page), theme);
  document.body.dataset.ready = '';
}

showPage().catch((error) => {
  byId('failure').textContent =
    `This page needs a browser from 2023 or later, and failed here: ${error}`;
  byId('failure').hidden = false;
  throw error;
});
