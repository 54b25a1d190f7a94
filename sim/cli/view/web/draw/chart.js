// A plot with axes, on which lines and error bars are drawn.
import { svgElement } from '../dom.js';
import { formatCompact, roundStep } from '../numbers.js';

/** @typedef {{low: number, high: number, marks: [number, string][]}} Scale */

/**
 * Chooses round values to mark on an axis. If `padded` is set, the range grows to end on marks.
 * @param {number[]} range
 * @param {number} most roughly how many marks to make
 * @param {boolean} padded
 * @returns {Scale}
 */
export function scaleOver([least, greatest], most, padded) {
  const slack = greatest - least > Math.abs(least) * 1e-9 ? 0 : Math.abs(least) / 10 || 1;
  const step = roundStep((greatest - least + 2 * slack) / most);
  const low = padded ? Math.floor((least - slack) / step) * step : least - slack;
  const high = padded ? Math.ceil((greatest + slack) / step) * step : greatest + slack;
  /** @type {Scale['marks']} */
  const marks = [];
  for (let i = Math.ceil(low / step - 1e-6); i <= high / step + 1e-6; i++) {
    const value = Number((i * step).toPrecision(12)) || 0;
    marks.push([value, Math.abs(value) < 1e4 ? String(value) : formatCompact(value)]);
  }
  return { low, high, marks };
}

export class Plot {
  /** @param {number[]} size @param {Scale} across @param {Scale} up @param {string} label */
  constructor([width, height], across, up, label) {
    const margin = Math.max(34, 10 + 6.5 * Math.max(...up.marks.map(([, text]) => text.length)));
    this.box = { left: margin, right: width - 14, top: 8, bottom: height - 18 };
    this.across = across;
    this.up = up;
    this.width = width;
    this.svg = svgElement('svg', {
      viewBox: `0 0 ${width} ${height}`,
      role: 'img',
      'aria-label': label,
    });
    const { left, right } = this.box;
    for (const [value, text] of up.marks)
      this.svg.append(
        svgElement('line', {
          class: 'rule',
          x1: left,
          x2: right,
          y1: this.y(value),
          y2: this.y(value),
        }),
        svgElement('text', { x: left - 6, y: this.y(value) + 4, 'text-anchor': 'end' }, [text]),
      );
    for (const [value, text] of across.marks)
      this.svg.append(
        svgElement('text', { x: this.x(value), y: height - 3, 'text-anchor': 'middle' }, [text]),
      );
  }

  /** @param {number} value */
  x(value) {
    const { across, box } = this;
    return box.left + ((value - across.low) / (across.high - across.low)) * (box.right - box.left);
  }

  /** @param {number} value */
  y(value) {
    const { up, box } = this;
    return box.bottom - ((value - up.low) / (up.high - up.low)) * (box.bottom - box.top);
  }

  /**
   * Returns the value on the horizontal axis that lies under the mouse.
   * @param {MouseEvent} event
   */
  valueUnder({ clientX }) {
    const { across, box } = this;
    const bounds = this.svg.getBoundingClientRect();
    const x = ((clientX - bounds.left) / bounds.width) * this.width;
    return across.low + ((x - box.left) / (box.right - box.left)) * (across.high - across.low);
  }

  /** A null value leaves a gap in the line. @param {number[]} xs @param {(number | null)[]} ys */
  addLine(xs, ys) {
    const moves = ys.map((value, i) =>
      value === null
        ? ''
        : `${(ys[i - 1] ?? null) === null ? 'M' : 'L'}${this.x(xs[i]).toFixed(1)} ${this.y(value).toFixed(1)}`,
    );
    return this.svg.appendChild(svgElement('path', { class: 'curve', d: moves.join('') }));
  }
}
