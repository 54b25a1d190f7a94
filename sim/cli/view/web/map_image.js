// A map and its field, drawn as an image with a pixel for each sample.
import { inflated } from './data.js';
import { clamp } from './numbers.js';
import { blend, pixelOf, rampOf } from './theme.js';
/** @import {Colours, Field, Grid, Page} from './data.js' */
/** @import {Stage} from './canvas.js' */

export const UNREACHED = 65535;
const WALL = 128;
const STEPS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
  [1, 1],
  [-1, 1],
  [-1, -1],
  [1, -1],
];
const LAYERS_KEPT = 24;
const ARROW_PIXELS = 22;

/** @param {Uint8Array} field @param {number} sample */
export function distanceIn(field, sample) {
  return (field[sample] << 8) | field[field.length / 3 + sample];
}

/** @param {Uint8Array} field @param {number} sample @returns {number[] | undefined} */
function stepIn(field, sample) {
  return STEPS[field[(2 * field.length) / 3 + sample]];
}

/** The colour of each byte that a cell can be. @param {Colours} colours */
export function cellPixels(colours) {
  return Int32Array.from({ length: 256 }, (_, cell) =>
    cell >= WALL
      ? pixelOf(colours.wall)
      : blend(
          pixelOf(colours.ground),
          pixelOf(colours.cost),
          cell > 1 ? 0.25 + Math.log2(cell) / 10 : 0,
        ),
  );
}

/** @param {Stage} stage @param {number[]} point @param {number} radius @param {Colours} colours */
export function drawGoal({ pen, camera }, point, radius, colours) {
  const [x, y] = camera.place(point);
  const pixels = Math.max(radius * camera.scale * camera.nearness, 7);
  pen.beginPath();
  pen.arc(x, y, pixels, 0, 2 * Math.PI);
  pen.moveTo(x + 1.5, y);
  pen.arc(x, y, 1.5, 0, 2 * Math.PI);
  for (const [colour, width] of /** @type {const} */ ([
    [colours.ground, 4.5],
    [colours.ink, 2],
  ])) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    pen.stroke();
  }
}

export class Ground {
  /** @param {Page} page @param {Grid} grid @param {Stage} stage */
  constructor(page, grid, stage) {
    this.page = page;
    this.grid = grid;
    this.stage = stage;
    this.unit = grid.scale * grid.cellSize; // a sample's side in the world
    this.image = new ImageData(grid.width, grid.height);
    this.pixels = new Int32Array(this.image.data.buffer);
    this.sheet = new OffscreenCanvas(grid.width, grid.height);
    /** @type {Map<number, Uint8Array | null>} */
    this.kept = new Map();
    /** What the sheet shows. @type {{map?: Uint8Array, field?: Uint8Array | null, colours?: Colours}} */
    this.shown = {};
  }

  /** A layer's bytes, or null until they are ready and the stage is drawn again. @param {number} layer */
  fetch(layer) {
    const bytes = this.kept.get(layer);
    this.kept.delete(layer);
    this.kept.set(layer, bytes ?? null);
    if (this.kept.size > LAYERS_KEPT) this.kept.delete(this.kept.keys().next().value ?? layer);
    if (bytes === undefined)
      inflated(this.page, layer).then((ready) => {
        this.kept.set(layer, ready);
        this.stage.draw();
      });
    return bytes ?? null;
  }

  /** @param {number} mapLayer @param {Field | undefined} wanted @param {Colours} colours */
  update(mapLayer, wanted, colours) {
    const map = this.fetch(mapLayer);
    const field = wanted ? this.fetch(wanted.layer) : null;
    const { shown, pixels } = this;
    if (!map || (wanted && !field)) return;
    if (shown.map === map && shown.field === field && shown.colours === colours) return;
    const cells = cellPixels(colours);
    const heat = rampOf(colours.heat, 256);
    for (let i = 0; i < pixels.length; i++) {
      const distance = field && map[i] < WALL ? distanceIn(field, i) : UNREACHED;
      pixels[i] =
        distance === UNREACHED ? cells[map[i]] : blend(cells[map[i]], heat[distance >> 8], 0.33);
    }
    this.shown = { map, field, colours };
    this.publish();
  }

  publish() {
    this.sheet.getContext('2d')?.putImageData(this.image, 0, 0);
  }

  draw() {
    const { pen, camera } = this.stage;
    const side = this.unit * camera.scale;
    pen.imageSmoothingEnabled = side * devicePixelRatio < 2;
    pen.drawImage(
      this.sheet,
      ...camera.place([0, 0]),
      this.grid.width * side,
      this.grid.height * side,
    );
  }

  /** @param {Uint8Array} field @param {string} colour @param {number} limit of the distances shown */
  drawArrows(field, colour, limit = UNREACHED) {
    const { pen, camera } = this.stage;
    const every = Math.ceil(ARROW_PIXELS / (this.unit * camera.scale));
    const [first, last] = [camera.under(0, 0), camera.under(camera.width, camera.height)];
    const [xs, ys] = [this.grid.width, this.grid.height].map((side, axis) => [
      Math.floor(clamp(first[axis] / this.unit, 0, side) / every) * every + (every >> 1),
      clamp(last[axis] / this.unit, 0, side),
    ]);
    pen.beginPath();
    for (let y = ys[0]; y < ys[1]; y += every)
      for (let x = xs[0]; x < xs[1]; x += every) {
        const sample = y * this.grid.width + x;
        const step = distanceIn(field, sample) < limit && stepIn(field, sample);
        if (!step) continue;
        const [px, py] = camera.place([(x + 0.5) * this.unit, (y + 0.5) * this.unit]);
        const [dx, dy] = step.map((part) => (5 * part) / Math.hypot(...step));
        pen.moveTo(px - dx, py - dy);
        pen.lineTo(px + dx, py + dy);
        pen.moveTo(px + 0.3 * dx + 0.55 * dy, py + 0.3 * dy - 0.55 * dx);
        pen.lineTo(px + dx, py + dy);
        pen.lineTo(px + 0.3 * dx - 0.55 * dy, py + 0.3 * dy + 0.55 * dx);
      }
    Object.assign(pen, { strokeStyle: colour, lineWidth: 1, globalAlpha: 0.35 });
    pen.stroke();
    pen.globalAlpha = 1;
  }

  /** The way that a field leads from a point, as points. @param {Field} wanted @param {ArrayLike<number>} from */
  descend(wanted, from) {
    const field = this.fetch(wanted.layer);
    const { width, height } = this.grid;
    let [x, y] = [Math.floor(from[0] / this.unit), Math.floor(from[1] / this.unit)];
    const points = [];
    /* Samples of a larger map can lead in circles, but never downhill all the way round. */
    for (let above = UNREACHED, level = 0; field && level < 64 && x < width && y < height;) {
      const distance = distanceIn(field, y * width + x);
      const step = stepIn(field, y * width + x);
      if (!step || distance > above) break;
      level = distance < above ? 0 : level + 1;
      [above, x, y] = [distance, x + step[0], y + step[1]];
      points.push([(x + 0.5) * this.unit, (y + 0.5) * this.unit]);
    }
    return points;
  }
}
