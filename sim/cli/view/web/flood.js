// The page for `covey field`, which plays the flood as it spread.
import { Camera } from './draw/camera.js';
import { inflateLayer } from './data.js';
import {
  addCard,
  addMenu,
  addSwitch,
  byId,
  cycleMenu,
  element,
  fillList,
  legendEntry,
} from './dom.js';
import { MapImage, UNREACHED, cellPixels, distanceIn, drawGoal } from './draw/map_image.js';
import { bindKeys } from './keyboard.js';
import { formatCount, formatNumber } from './numbers.js';
import { Player } from './player.js';
import { traceLine } from './draw/overlays.js';
import { Canvas } from './draw/canvas.js';
import { blend, pixelOf, rampOf } from './theme.js';
/** @import {Flood} from './data.js' */
/** @import {Theme} from './theme.js' */

const FLOOD_STOPS = 500;
const FLOOD_SECONDS = 10;
const FRONT = UNREACHED / 200; // how deep the advancing edge is drawn

class FloodView {
  /** @param {Flood} flood @param {Uint8Array[]} layers @param {Theme} theme */
  constructor(flood, [map, field, takers], theme) {
    const { farthest } = flood.field;
    const stops = Array.from({ length: FLOOD_STOPS + 1 }, (_, i) => i / FLOOD_STOPS);
    this.flood = flood;
    this.map = map;
    this.field = field;
    this.takers = takers;
    this.theme = theme;
    this.player = new Player(
      stops,
      1 / FLOOD_SECONDS,
      (share) =>
        `distance ${formatNumber(Math.round(share * farthest))} of ${formatNumber(Math.round(farthest))}`,
    );
    this.canvas = new Canvas(new Camera(2, [0, 0]));
    this.mapImage = new MapImage(flood, flood.grid, this.canvas);
    this.reachedPixels = new Int32Array(map.length);
    this.unreachedPixels = new Int32Array(map.length);
    this.limit = NaN;
    const restyle = () => this.restyle();
    this.colour = addMenu(byId('options'), 'colour', 'Colour by', ['worker', 'distance'], restyle);
    this.chunks = addSwitch('chunks', 'Chunks', true, restyle);
    this.arrows = addSwitch('arrows', 'Arrows', false, restyle);
    bindKeys('C', 'Colours', { c: () => cycleMenu(this.colour) });
    this.progress = addCard('progress', 'The flood').appendChild(element('dl'));
    fillList(
      addCard('workers', 'Workers').appendChild(element('dl')),
      flood.workers.map(({ turns, visits }, i) => [
        `worker ${i}`,
        `${formatCount(turns, 'turn')}, ${formatCount(visits, 'visit')}`,
      ]),
    );
    this.player.moved = () => this.canvas.draw();
    this.canvas.paint = () => this.paint();
    theme.changed = restyle;
  }

  restyle() {
    const { flood, theme, map } = this;
    const byWorker = this.colour.value === 'worker';
    const cells = cellPixels(theme.colours);
    const heat = rampOf(theme.colours.heat, 256);
    const workers = flood.workers.map((_, i) => pixelOf(theme.groupColour(i)));
    for (let i = 0; i < map.length; i++) {
      const tint = byWorker ? workers[this.takers[i]] : heat[distanceIn(this.field, i) >> 8];
      this.unreachedPixels[i] = cells[map[i]];
      this.reachedPixels[i] = blend(this.unreachedPixels[i], tint, 0.8);
    }
    byId('legend').replaceChildren(
      ...(byWorker
        ? flood.workers.map((_, i) => legendEntry([theme.groupColour(i)], `worker ${i}`))
        : [legendEntry(theme.colours.heat, `0 to ${formatNumber(flood.field.farthest)}`)]),
    );
    this.limit = NaN;
    this.canvas.draw();
  }

  /** Colours the samples that are nearer than a limit. @param {number} limit */
  fill(limit) {
    const { field, reachedPixels, unreachedPixels, mapImage } = this;
    const front = limit < UNREACHED ? limit - FRONT : limit;
    const ink = pixelOf(this.theme.colours.ink);
    let reached = 0;
    for (let i = 0; i < reachedPixels.length; i++) {
      const distance = distanceIn(field, i);
      mapImage.pixels[i] =
        distance >= limit
          ? unreachedPixels[i]
          : distance >= front
            ? blend(reachedPixels[i], ink, 0.6)
            : reachedPixels[i];
      if (distance < limit) reached++;
    }
    mapImage.updateOffscreen();
    this.limit = limit;
    const { scale } = this.flood.grid;
    fillList(this.progress, [
      ['Cells reached', `${scale > 1 ? 'about ' : ''}${formatNumber(reached * scale * scale)}`],
      ['A chunk', `${this.flood.chunk} × ${this.flood.chunk} cells`],
    ]);
  }

  /** @param {number} width @param {number} height */
  drawChunks(width, height) {
    const { canvas } = this;
    const { chunk } = this.flood;
    if (chunk * canvas.camera.scale < 8) return;
    Object.assign(canvas.context, {
      strokeStyle: this.theme.colours.ink,
      lineWidth: 1,
      globalAlpha: 0.2,
    });
    canvas.context.beginPath();
    for (let x = chunk; x < width; x += chunk)
      traceLine(canvas, [
        [x, 0],
        [x, height],
      ]);
    for (let y = chunk; y < height; y += chunk)
      traceLine(canvas, [
        [0, y],
        [width, y],
      ]);
    canvas.context.stroke();
    canvas.context.globalAlpha = 1;
  }

  paint() {
    const { canvas, mapImage, flood } = this;
    const { colours } = this.theme;
    const size = [flood.grid.width * mapImage.unit, flood.grid.height * mapImage.unit];
    const half = size.map((side) => side / 2);
    const limit = 1 + Math.round(this.player.time * (UNREACHED - 1));
    if (limit !== this.limit) this.fill(limit);
    canvas.camera.fit(half, half);
    canvas.context.fillStyle = colours.background;
    canvas.context.fillRect(0, 0, canvas.camera.width, canvas.camera.height);
    mapImage.draw();
    if (this.chunks.checked) this.drawChunks(size[0], size[1]);
    if (this.arrows.checked) mapImage.drawArrows(this.field, colours.ink, limit);
    for (const goal of flood.goals) drawGoal(canvas, goal, 0, colours);
  }
}

/** @param {Flood} flood @param {Theme} theme */
export async function showFlood(flood, theme) {
  const layers = [flood.map, flood.field.layer, flood.takers].map((layer) =>
    inflateLayer(flood, layer),
  );
  const view = new FloodView(flood, await Promise.all(layers), theme);
  view.restyle();
}
