// Draws a chart for each metric that changes, with the playhead on it.
import { Plot, scaleOver } from './draw/chart.js';
import { addCard, configure, element, svgElement } from './dom.js';
import { distinct, formatNumber, lastUpTo, rangeOf, vary } from './numbers.js';
/** @import {Run, Series} from './data.js' */

const CHARTS_IN_VIEW = 5;

/**
 * @param {HTMLElement} card
 * @param {number[]} ticks
 * @param {Series} series
 * @param {(tick: number) => void} seek
 */
function addChart(card, ticks, { name, values }, seek) {
  const plot = new Plot(
    [304, 76],
    scaleOver(rangeOf(ticks), 5, false),
    scaleOver(rangeOf(values), 2, true),
    name,
  );
  const playhead = svgElement('line', { class: 'playhead', y1: plot.box.top, y2: plot.box.bottom });
  const reading = element('strong', { 'data-metric': name });
  plot.addLine(ticks, values);
  configure(plot.svg, { class: 'seekable' }, [playhead]);
  const scrub = (/** @type {PointerEvent} */ event) =>
    event.buttons && seek(plot.valueUnder(event));
  plot.svg.addEventListener('pointerdown', scrub);
  plot.svg.addEventListener('pointermove', scrub);
  card.append(element('div', { class: 'caption' }, [name, reading]), plot.svg);
  return (/** @type {number} */ time, /** @type {number} */ tick) => {
    configure(playhead, { x1: plot.x(time), x2: plot.x(time) });
    reading.textContent = formatNumber(values[lastUpTo(ticks, tick)]);
  };
}

/**
 * Adds the charts. Returns a function that moves their playheads to a time, and shows the values at
 * a frame's tick.
 * @param {Run} run
 * @param {(tick: number) => void} seek
 */
export function addMetrics({ metrics: { ticks, series } }, seek) {
  const card = addCard('metrics', 'Metrics');
  const more = element('details', {}, [element('summary', {}, ['More'])]);
  const changing = distinct(series, ({ values }) => values).filter(({ values }) => vary(values));
  const charts = changing.map((one, i) =>
    addChart(i < CHARTS_IN_VIEW ? card : more, ticks, one, seek),
  );
  const steady = series
    .filter(({ values }) => !vary(values))
    .map(({ name, values }) => `${name} ${formatNumber(values[0])}`);
  if (steady.length)
    more.append(element('p', { class: 'hint caption' }, [`Steady: ${steady.join(', ')}`]));
  card.append(more);
  return (/** @type {number} */ time, /** @type {number} */ tick) =>
    charts.forEach((move) => move(time, tick));
}
