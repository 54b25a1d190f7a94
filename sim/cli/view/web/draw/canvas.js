// Sizes and redraws the canvas, and lets the mouse, fingers and keys move its camera.
import { byId } from '../dom.js';
import { addKeyHelp, bindKeys } from '../keyboard.js';
/** @import {Camera} from './camera.js' */

const CLICK_PIXELS = 5;
const KEY_PIXELS = 30;

export class Canvas {
  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
    this.node = /** @type {HTMLCanvasElement} */ (byId('stage'));
    this.context = /** @type {CanvasRenderingContext2D} */ (this.node.getContext('2d'));
    this.paint = () => {};
    /** @type {(x: number, y: number) => void} */
    this.clicked = () => {};
    /** @type {Map<number, number[]>} */
    this.pointers = new Map();
    this.travel = 0;
    byId('film').hidden = false;
    new ResizeObserver(() => this.draw()).observe(this.node);
    this.listenToPointers();
    this.listenToKeys();
  }

  draw() {
    const { node, camera } = this;
    camera.width = Math.max(node.clientWidth, 1);
    camera.height = Math.max(node.clientHeight, 1);
    const [width, height] = [camera.width, camera.height].map((side) =>
      Math.ceil(side * devicePixelRatio),
    );
    if (node.width !== width || node.height !== height) Object.assign(node, { width, height });
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.paint();
  }

  /** @param {number} factor @param {number} [x] @param {number} [y] */
  zoom(factor, x, y) {
    this.camera.zoomBy(factor, x, y);
    this.draw();
  }

  fit() {
    this.camera.reset();
    this.draw();
  }

  /** @param {PointerEvent} event */
  follow(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const [x, y] = [event.offsetX, event.offsetY];
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    const [dx, dy] = [x - before[0], y - before[1]].map((step) => step / this.pointers.size);
    this.pointers.set(event.pointerId, [x, y]);
    this.travel += Math.hypot(dx, dy);
    this.camera.drag(dx, dy, event.shiftKey || !!other);
    if (other) {
      const apart = (/** @type {number[]} */ [a, b]) => Math.hypot(a - other[0], b - other[1]) || 1;
      this.camera.zoomBy(apart([x, y]) / apart(before), (x + other[0]) / 2, (y + other[1]) / 2);
    }
    this.draw();
  }

  listenToPointers() {
    const { node, pointers } = this;
    node.addEventListener('pointerdown', (event) => {
      this.travel = pointers.size ? Infinity : 0;
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      node.setPointerCapture(event.pointerId);
    });
    node.addEventListener('pointermove', (event) => this.follow(event));
    node.addEventListener('pointercancel', (event) => pointers.delete(event.pointerId));
    node.addEventListener('pointerup', (event) => {
      if (pointers.delete(event.pointerId) && this.travel < CLICK_PIXELS)
        this.clicked(event.offsetX, event.offsetY);
    });
    node.addEventListener(
      'wheel',
      (event) => {
        event.preventDefault();
        this.zoom(
          Math.exp(-event.deltaY / (event.deltaMode ? 15 : 500)),
          event.offsetX,
          event.offsetY,
        );
      },
      { passive: false },
    );
    byId('zoom-in').addEventListener('click', () => this.zoom(1.5));
    byId('zoom-out').addEventListener('click', () => this.zoom(1 / 1.5));
    byId('zoom-fit').addEventListener('click', () => this.fit());
    addKeyHelp('Drag', this.camera.is3d ? 'Turn; pan with Shift or two fingers' : 'Pan');
    addKeyHelp('Wheel, pinch', 'Zoom');
  }

  listenToKeys() {
    /** @type {Record<string, (event: KeyboardEvent) => void>} */
    const moves = {};
    for (const [key, [dx, dy]] of Object.entries({ w: [0, 1], a: [1, 0], s: [0, -1], d: [-1, 0] }))
      moves[key] = moves[key.toUpperCase()] = (event) => {
        this.camera.drag(dx * KEY_PIXELS, dy * KEY_PIXELS, event.shiftKey);
        this.draw();
      };
    bindKeys('W A S D', 'As dragging', moves);
    bindKeys('+ − 0', 'Zoom in, zoom out, show everything', {
      '+': () => this.zoom(1.5),
      '=': () => this.zoom(1.5),
      '-': () => this.zoom(1 / 1.5),
      0: () => this.fit(),
    });
  }
}
