// Switches between the light and dark themes, and mixes colours.
import { byId } from './dom.js';
/** @import {Page} from './data.js' */

export class Theme {
  /** @param {Page} page */
  constructor(page) {
    const system = matchMedia('(prefers-color-scheme: dark)');
    this.palette = page.palette;
    this.colours = page.palette.light;
    this.changed = () => {};
    this.choose(page.theme ? page.theme === 'dark' : system.matches);
    system.addEventListener('change', () => this.choose(system.matches));
    byId('theme').addEventListener('click', () => this.choose(this.colours !== this.palette.dark));
  }

  /** @param {boolean} dark */
  choose(dark) {
    this.colours = dark ? this.palette.dark : this.palette.light;
    document.documentElement.dataset.theme = dark ? 'dark' : 'light';
    byId('theme').textContent = dark ? 'Light' : 'Dark';
    this.changed();
  }

  /** @param {number} index */
  groupColour(index) {
    return this.colours.groups[index % this.colours.groups.length];
  }
}

/** Converts "#rrggbb" to an opaque pixel of an ImageData, as one u32. @param {string} colour */
export function pixelOf(colour) {
  const value = parseInt(colour.slice(1), 16);
  return 0xff000000 | ((value & 0xff) << 16) | (value & 0xff00) | (value >> 16);
}

/** @param {number} pixel */
export function cssOf(pixel) {
  return `rgb(${pixel & 0xff} ${(pixel >> 8) & 0xff} ${(pixel >> 16) & 0xff})`;
}

/** @param {number} under @param {number} over @param {number} share */
export function blend(under, over, share) {
  let pixel = 0xff000000;
  for (let shift = 0; shift < 24; shift += 8) {
    const from = (under >> shift) & 0xff;
    pixel |= Math.round(from + (((over >> shift) & 0xff) - from) * share) << shift;
  }
  return pixel;
}

/**
 * Returns `count` pixels, evenly spaced from the first stop to the last.
 * @param {string[]} stops
 * @param {number} count
 */
export function rampOf(stops, count) {
  return Int32Array.from({ length: count }, (_, i) => {
    const place = (i / (count - 1)) * (stops.length - 1);
    const stop = Math.min(Math.floor(place), stops.length - 2);
    return blend(pixelOf(stops[stop]), pixelOf(stops[stop + 1]), place - stop);
  });
}
