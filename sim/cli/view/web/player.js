// The playhead. It moves smoothly while playing, and rests only on one of its stops.
import { element, part } from './dom.js';
import { bindKeys } from './keyboard.js';
import { clamp, lastUpTo } from './numbers.js';

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8];

export class Player {
  /**
   * @param {number[]} stops ascending
   * @param {number} rate how far it goes in a second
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
    this.scrub = /** @type {HTMLInputElement} */ (part('scrub'));
    this.speed = /** @type {HTMLSelectElement} */ (part('speed'));
    this.scrub.max = String(stops.length - 1);
    this.speed.append(...SPEEDS.map((speed) => element('option', { value: speed }, [`${speed}×`])));
    this.speed.value = '1';
    this.listen();
    this.show();
  }

  listen() {
    this.scrub.addEventListener('input', () => this.rest(this.scrub.valueAsNumber));
    part('play').addEventListener('click', () => this.toggle());
    part('back').addEventListener('click', () => this.rest(this.index - 1));
    part('forward').addEventListener('click', () => this.rest(this.index + 1));
    bindKeys('Space', 'Play or pause', { ' ': () => this.toggle() });
    bindKeys('← →', 'Step; ten steps with Shift', {
      ArrowLeft: (event) => this.rest(this.index - (event.shiftKey ? 10 : 1)),
      ArrowRight: (event) => this.rest(this.index + (event.shiftKey ? 10 : 1)),
    });
    bindKeys('Home, End', 'Go to the start or the end', {
      Home: () => this.rest(0),
      End: () => this.rest(Infinity),
    });
    bindKeys('[ ]', 'Slower or faster', { '[': () => this.shift(-1), ']': () => this.shift(1) });
  }

  /** The stop at or before the playhead. */
  get index() {
    return lastUpTo(this.stops, this.time);
  }

  /** How far the playhead is from there to the next. */
  get fraction() {
    const [from, to] = this.stops.slice(this.index, this.index + 2);
    return to > from ? (this.time - from) / (to - from) : 0;
  }

  /** @param {number} gears */
  shift(gears) {
    this.speed.selectedIndex = clamp(this.speed.selectedIndex + gears, 0, SPEEDS.length - 1);
  }

  /** @param {number} index */
  rest(index) {
    cancelAnimationFrame(this.request);
    this.playing = false;
    this.time = this.stops[clamp(index, 0, this.stops.length - 1)];
    this.show();
  }

  /** @param {number} time */
  seek(time) {
    this.rest(lastUpTo(this.stops, time));
  }

  toggle() {
    if (this.playing) {
      this.rest(this.index);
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
      this.rest(Infinity);
      return;
    }
    const before = performance.now();
    /* A tab that was hidden goes on from where it was. */
    this.request = requestAnimationFrame(() =>
      this.advance(Math.min((performance.now() - before) / 1000, 0.25)),
    );
    this.show();
  }

  show() {
    const text = this.describe(this.stops[this.index]);
    this.scrub.value = String(this.index);
    this.scrub.setAttribute('aria-valuetext', text);
    part('clock').textContent = text;
    part('play').textContent = this.playing ? 'Pause' : 'Play';
    this.moved();
  }
}
