// The boids as darts with trails, or as specks where there are too many for that.
import { clamp } from './numbers.js';
import { cssOf, pixelOf, rampOf } from './theme.js';
/** @import {Flock, Frames} from './frames.js' */
/** @import {Stage} from './canvas.js' */
/** @import {Colours} from './data.js' */

const HEADINGS = 32;
const MOST_DARTS = 6000;
const MOST_TRAIL_SEGMENTS = 16000;
const TRAIL_SEGMENTS = 9;
const TRAIL_SHADES = 3;
const MARGIN = 20;

export class Marks {
  /** @param {Stage} stage @param {Frames} frames */
  constructor(stage, frames) {
    this.stage = stage;
    this.frames = frames;
    /* For each boid that is on the screen: its place in the flock, and what `survey` finds. */
    this.count = 0;
    this.places = new Uint32Array();
    this.spots = new Float32Array(); // x, y, a heading's x and y, nearness
    this.tints = new Uint8Array();
    this.pixels = new Int32Array();
    this.specks = new ImageData(1, 1);
    this.sheet = new OffscreenCanvas(1, 1);
  }

  /** @param {Flock} flock @param {Colours} colours @param {boolean} byHeading */
  survey({ positions, velocities, groups }, colours, byHeading) {
    const { camera } = this.stage;
    const { axes, solid } = camera;
    if (this.places.length < groups.length) {
      this.places = new Uint32Array(groups.length);
      this.spots = new Float32Array(5 * groups.length);
      this.tints = new Uint8Array(groups.length);
    }
    this.pixels = byHeading
      ? rampOf(colours.headings, HEADINGS + 1)
      : Int32Array.from(colours.groups, pixelOf);
    const { places, spots, tints } = this;
    let count = 0;
    for (let i = 0, at = 0; i < groups.length; i++, at += solid ? 3 : 2) {
      camera.look(positions[at], positions[at + 1], solid ? positions[at + 2] : 0);
      const { x, y, nearness } = camera;
      if (
        !nearness ||
        x < -MARGIN ||
        y < -MARGIN ||
        x > camera.width + MARGIN ||
        y > camera.height + MARGIN
      )
        continue;
      const vx = velocities[at];
      const vy = velocities[at + 1];
      const vz = solid ? velocities[at + 2] : 0;
      const slowness = 1 / (Math.sqrt(vx * vx + vy * vy + vz * vz) || Infinity);
      spots[5 * count] = x;
      spots[5 * count + 1] = y;
      spots[5 * count + 2] = (vx * axes[0] + vy * axes[1]) * slowness;
      spots[5 * count + 3] = (vx * axes[3] + vy * axes[4] + vz * axes[5]) * slowness;
      spots[5 * count + 4] = nearness;
      tints[count] = byHeading
        ? Math.round((Math.atan2(vy, vx) / (2 * Math.PI) + 1) * HEADINGS) % HEADINGS
        : groups[i] % this.pixels.length;
      places[count++] = i;
    }
    this.count = count;
  }

  /** The place in the flock of the boid nearest a pixel, or -1. @param {number} x @param {number} y */
  pick(x, y) {
    let [found, least] = [-1, MARGIN];
    for (let i = 0; i < this.count; i++) {
      const distance = Math.hypot(this.spots[5 * i] - x, this.spots[5 * i + 1] - y);
      if (distance < least) [found, least] = [this.places[i], distance];
    }
    return found;
  }

  /** @param {number} length in pixels @param {string} outline */
  draw(length, outline) {
    if (this.count > MOST_DARTS) {
      this.drawSpecks(Math.min(length, 6));
      return;
    }
    const { pen, camera } = this.stage;
    const { spots } = this;
    const order = Array.from({ length: this.count }, (_, i) => i);
    if (camera.solid) order.sort((a, b) => spots[5 * a + 4] - spots[5 * b + 4]);
    const styles = Array.from(this.pixels, cssOf);
    Object.assign(pen, { strokeStyle: outline, lineWidth: 1.25, lineJoin: 'round' });
    for (const i of order) {
      const [x, y, hx, hy, nearness] = spots.subarray(5 * i, 5 * i + 5);
      const size = length * Math.min(nearness * nearness, 2.5);
      const across = (0.32 * size) / (Math.hypot(hx, hy) || Infinity);
      const along = size * Math.max(1, (0.5 * across) / (0.32 * size));
      pen.beginPath();
      if (across) {
        pen.moveTo(x + 0.6 * along * hx, y + 0.6 * along * hy);
        pen.lineTo(x - 0.4 * along * hx - across * hy, y - 0.4 * along * hy + across * hx);
        pen.lineTo(x - 0.2 * along * hx, y - 0.2 * along * hy);
        pen.lineTo(x - 0.4 * along * hx + across * hy, y - 0.4 * along * hy - across * hx);
        pen.closePath();
      } else {
        pen.arc(x, y, 0.3 * size, 0, 2 * Math.PI);
      }
      pen.globalAlpha = clamp(2.2 * nearness - 1.2, 0.45, 1);
      pen.fillStyle = styles[this.tints[i]];
      if (size > 7 && this.count < MOST_DARTS / 3) pen.stroke();
      pen.fill();
    }
    pen.globalAlpha = 1;
  }

  /** Writing pixels is many times faster than filling paths. @param {number} length */
  drawSpecks(length) {
    const { pen, canvas, camera } = this.stage;
    const { width, height } = canvas;
    if (this.specks.width !== width || this.specks.height !== height) {
      this.specks = new ImageData(width, height);
      this.sheet = new OffscreenCanvas(width, height);
    }
    const image = new Int32Array(this.specks.data.buffer).fill(0);
    const { spots, pixels, tints } = this;
    const ratio = devicePixelRatio;
    const steps = Math.max(1, Math.round(length * ratio));
    for (let i = 0; i < this.count; i++)
      for (let step = 0; step < steps; step++) {
        const x = Math.floor(spots[5 * i] * ratio - step * spots[5 * i + 2]);
        const y = Math.floor(spots[5 * i + 1] * ratio - step * spots[5 * i + 3]);
        if (x >= 0 && x < width && y >= 0 && y < height) image[y * width + x] = pixels[tints[i]];
      }
    this.sheet.getContext('2d')?.putImageData(this.specks, 0, 0);
    pen.drawImage(this.sheet, 0, 0, camera.width, camera.height);
  }

  /** @param {Flock} flock @param {number} index of its frame @param {number} span in frames */
  drawTrails(flock, index, span) {
    const segments = Math.min(TRAIL_SEGMENTS, span, Math.floor(MOST_TRAIL_SEGMENTS / this.count));
    if (!this.count || this.count > MOST_DARTS || segments < 1) return;
    /* Their corners stay on the same frames as the playhead moves, so that they do not shimmer. */
    const stride = Math.round(span / segments);
    const past = [flock];
    for (let at = index - (index % stride); at >= 0 && past.length <= segments + 1; at -= stride)
      past.push(this.frames.at(at));
    const { pen } = this.stage;
    const paths = Array.from({ length: this.pixels.length * TRAIL_SHADES }, () => new Path2D());
    const cursors = past.map(() => 0);
    for (let i = 0; i < this.count; i++)
      this.traceTrail(
        past,
        cursors,
        flock.numbers[this.places[i]],
        (age) =>
          paths[this.tints[i] * TRAIL_SHADES + Math.floor((age * TRAIL_SHADES) / (segments + 2))],
      );
    paths.forEach((path, i) => {
      pen.strokeStyle = cssOf(this.pixels[Math.floor(i / TRAIL_SHADES)]);
      Object.assign(pen, { lineWidth: 1, globalAlpha: 0.42 - 0.14 * (i % TRAIL_SHADES) });
      pen.stroke(path);
    });
    pen.globalAlpha = 1;
  }

  /**
   * @param {Flock[]} past the latest first
   * @param {number[]} cursors a place in each, which ascends with the boids' numbers
   * @param {number} number
   * @param {(age: number) => Path2D} pathFor
   */
  traceTrail(past, cursors, number, pathFor) {
    const { camera } = this.stage;
    const { dimensions } = this.frames;
    let later = null;
    for (let age = 0; age < past.length; age++) {
      const { numbers, positions } = past[age];
      while (numbers[cursors[age]] < number) cursors[age]++;
      if (numbers[cursors[age]] !== number) return;
      const point = positions.subarray(cursors[age] * dimensions, (cursors[age] + 1) * dimensions);
      if (later && this.frames.joins(later, point)) {
        const [from, to] = [camera.place(later), camera.place(point)];
        if (!camera.nearness) return;
        pathFor(age).moveTo(...from);
        pathFor(age).lineTo(...to);
      }
      later = point;
    }
  }
}
