// The playhead and its controls. It moves smoothly while playing, and pauses only on one of a list
// of times, called stops.
import { byId, element } from './dom.js';
import { bindKeys } from './keyboard.js';
import { clamp, lastUpTo } from './numbers.js';

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8];

export class Player {
  /**
   * @param {number[]} stops ascending
   * @param {number} rate how far the playhead moves in a second
   * @param {(stop: number) => string} describe
   */
  constructor(stops, rate, describe) {
    this.stops = stops;
    this.rate = rate;
    this.describe = describe;
    this.time = stops[0];
    this.playing = false;
    this.request = 0;
    this.moved = () => {};
    this.scrub = /** @type {HTMLInputElement} */ (byId('scrub'));
    this.speed = /** @type {HTMLSelectElement} */ (byId('speed'));
    this.scrub.max = String(stops.length - 1);
    this.speed.append(...SPEEDS.map((speed) => element('option', { value: speed }, [`${speed}×`])));
    this.speed.value = '1';
    this.listen();
    this.show();
  }

  listen() {
    this.scrub.addEventListener('input', () => this.pauseAt(this.scrub.valueAsNumber));
    byId('play').addEventListener('click', () => this.toggle());
    byId('back').addEventListener('click', () => this.pauseAt(this.index - 1));
    byId('forward').addEventListener('click', () => this.pauseAt(this.index + 1));
    bindKeys('Space', 'Play or pause', { ' ': () => this.toggle() });
    bindKeys('← →', 'Step; ten steps with Shift', {
      ArrowLeft: (event) => this.pauseAt(this.index - (event.shiftKey ? 10 : 1)),
      ArrowRight: (event) => this.pauseAt(this.index + (event.shiftKey ? 10 : 1)),
    });
    bindKeys('Home, End', 'Go to the start or the end', {
      Home: () => this.pauseAt(0),
      End: () => this.pauseAt(Infinity),
    });
    bindKeys('[ ]', 'Slower or faster', {
      '[': () => this.changeSpeed(-1),
      ']': () => this.changeSpeed(1),
    });
  }

  /** The index of the stop at or before the playhead. */
  get index() {
    return lastUpTo(this.stops, this.time);
  }

  /** How far the playhead is from that stop to the next, from 0 to 1. */
  get fraction() {
    const [from, to] = this.stops.slice(this.index, this.index + 2);
    return to > from ? (this.time - from) / (to - from) : 0;
  }

  /** @param {number} steps */
  changeSpeed(steps) {
    this.speed.selectedIndex = clamp(this.speed.selectedIndex + steps, 0, SPEEDS.length - 1);
  }

  /** @param {number} index */
  pauseAt(index) {
    cancelAnimationFrame(this.request);
    this.playing = false;
    this.time = this.stops[clamp(index, 0, this.stops.length - 1)];
    this.show();
  }

  /** @param {number} time */
  seek(time) {
    this.pauseAt(lastUpTo(this.stops, time));
  }

  toggle() {
    if (this.playing) {
      this.pauseAt(this.index);
      return;
    }
    if (this.index === this.stops.length - 1) this.time = this.stops[0];
    this.playing = true;
    this.advance(0);
  }

  /** @param {number} seconds */
  advance(seconds) {
    this.time += seconds * this.rate * Number(this.speed.value);
    if (this.index === this.stops.length - 1) {
      this.pauseAt(Infinity);
      return;
    }
    const before = performance.now();
    /* The step is limited, so that a tab which was hidden continues from where it was. */
    this.request = requestAnimationFrame(() =>
      this.advance(Math.min((performance.now() - before) / 1000, 0.25)),
    );
    this.show();
  }

  show() {
    const text = this.describe(this.stops[this.index]);
    this.scrub.value = String(this.index);
    this.scrub.setAttribute('aria-valuetext', text);
    byId('clock').textContent = text;
    byId('play').textContent = this.playing ? 'Pause' : 'Play';
    this.moved();
  }
}
