// The page for a flood, played as it spread.
import { Camera } from './camera.js';
import { inflated } from './data.js';
import {
  addCard,
  addMenu,
  addSwitch,
  cycleMenu,
  element,
  fillList,
  legendEntry,
  part,
} from './dom.js';
import { Ground, UNREACHED, cellPixels, distanceIn, drawGoal } from './map_image.js';
import { bindKeys } from './keyboard.js';
import { counted, figure } from './numbers.js';
import { Player } from './player.js';
import { traceLine } from './overlays.js';
import { Stage } from './canvas.js';
import { blend, pixelOf, rampOf } from './theme.js';
/** @import {Flood} from './data.js' */
/** @import {Theme} from './theme.js' */

const FLOOD_STOPS = 500;
const FLOOD_SECONDS = 10;
const FRONT = UNREACHED / 200; // how deep the edge is drawn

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
        `distance ${figure(Math.round(share * farthest))} of ${figure(Math.round(farthest))}`,
    );
    this.stage = new Stage(new Camera(2, [0, 0]));
    this.ground = new Ground(flood, flood.grid, this.stage);
    this.wet = new Int32Array(map.length);
    this.dry = new Int32Array(map.length);
    this.limit = NaN;
    const restyle = () => this.restyle();
    this.colour = addMenu(part('options'), 'colour', 'Colour by', ['worker', 'distance'], restyle);
    this.chunks = addSwitch('chunks', 'Chunks', true, restyle);
    this.arrows = addSwitch('arrows', 'Arrows', false, restyle);
    bindKeys('C', 'Colours', { c: () => cycleMenu(this.colour) });
    this.progress = addCard('progress', 'The flood').appendChild(element('dl'));
    fillList(
      addCard('workers', 'Workers').appendChild(element('dl')),
      flood.workers.map(({ turns, visits }, i) => [
        `worker ${i}`,
        `${counted(turns, 'turn')}, ${counted(visits, 'visit')}`,
      ]),
    );
    this.player.moved = () => this.stage.draw();
    this.stage.paint = () => this.paint();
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
      this.dry[i] = cells[map[i]];
      this.wet[i] = blend(this.dry[i], tint, 0.8);
    }
    part('legend').replaceChildren(
      ...(byWorker
        ? flood.workers.map((_, i) => legendEntry([theme.groupColour(i)], `worker ${i}`))
        : [legendEntry(theme.colours.heat, `0 to ${figure(flood.field.farthest)}`)]),
    );
    this.limit = NaN;
    this.stage.draw();
  }

  /** Wets the samples that are nearer than a limit. @param {number} limit */
  fill(limit) {
    const { field, wet, dry, ground } = this;
    const front = limit < UNREACHED ? limit - FRONT : limit;
    const ink = pixelOf(this.theme.colours.ink);
    let reached = 0;
    for (let i = 0; i < wet.length; i++) {
      const distance = distanceIn(field, i);
      ground.pixels[i] =
        distance >= limit ? dry[i] : distance >= front ? blend(wet[i], ink, 0.6) : wet[i];
      if (distance < limit) reached++;
    }
    ground.publish();
    this.limit = limit;
    const { scale } = this.flood.grid;
    fillList(this.progress, [
      ['Cells reached', `${scale > 1 ? 'about ' : ''}${figure(reached * scale * scale)}`],
      ['A chunk', `${this.flood.chunk} × ${this.flood.chunk} cells`],
    ]);
  }

  /** @param {number} width @param {number} height */
  drawChunks(width, height) {
    const { stage } = this;
    const { chunk } = this.flood;
    if (chunk * stage.camera.scale < 8) return;
    Object.assign(stage.pen, {
      strokeStyle: this.theme.colours.ink,
      lineWidth: 1,
      globalAlpha: 0.2,
    });
    stage.pen.beginPath();
    for (let x = chunk; x < width; x += chunk)
      traceLine(stage, [
        [x, 0],
        [x, height],
      ]);
    for (let y = chunk; y < height; y += chunk)
      traceLine(stage, [
        [0, y],
        [width, y],
      ]);
    stage.pen.stroke();
    stage.pen.globalAlpha = 1;
  }

  paint() {
    const { stage, ground, flood } = this;
    const { colours } = this.theme;
    const size = [flood.grid.width * ground.unit, flood.grid.height * ground.unit];
    const half = size.map((side) => side / 2);
    const limit = 1 + Math.round(this.player.time * (UNREACHED - 1));
    if (limit !== this.limit) this.fill(limit);
    stage.camera.frame(half, half);
    stage.pen.fillStyle = colours.background;
    stage.pen.fillRect(0, 0, stage.camera.width, stage.camera.height);
    ground.draw();
    if (this.chunks.checked) this.drawChunks(size[0], size[1]);
    if (this.arrows.checked) ground.drawArrows(this.field, colours.ink, limit);
    for (const goal of flood.goals) drawGoal(stage, goal, 0, colours);
  }
}

/** @param {Flood} flood @param {Theme} theme */
export async function showFlood(flood, theme) {
  const layers = [flood.map, flood.field.layer, flood.takers].map((layer) =>
    inflated(flood, layer),
  );
  const view = new FloodView(flood, await Promise.all(layers), theme);
  view.restyle();
}
