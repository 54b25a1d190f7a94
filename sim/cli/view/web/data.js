// What the command puts in the page. Bulky parts are layers: little-endian bytes in base64, known
// by their place in `layers`.
import { part } from './dom.js';

/**
 * @typedef {object} Colours
 * @property {string} background
 * @property {string} ground
 * @property {string} wall
 * @property {string} cost
 * @property {string} ink
 * @property {string} grid
 * @property {string[]} groups
 * @property {string[]} heat from the goal outwards
 * @property {string[]} headings from east, clockwise, to east again
 *
 * @typedef {object} Page
 * @property {'run' | 'flood' | 'sweep'} kind
 * @property {string} title
 * @property {string} facts
 * @property {string} notes
 * @property {string | null} theme
 * @property {{light: Colours, dark: Colours}} palette
 * @property {string[]} layers
 *
 * @typedef {object} Grid a map or a field, with a sample for each `scale` by `scale` cells
 * @property {number} width
 * @property {number} height
 * @property {number} scale
 * @property {number} cellSize
 *
 * @typedef {object} Field
 * @property {number} group
 * @property {number} layer deflated: distances as high bytes, then low bytes, then directions
 * @property {number} farthest what 65,534 stands for; 65,535 is not reached
 *
 * @typedef {object} Frame
 * @property {number} tick
 * @property {number} roster deflated: the steps between the boids' numbers as u32, then groups as u8
 * @property {number} boids positions, then velocities, each boid's axes together
 * @property {number | null} cache the positions that the flock has, then their ages as i32, or -1
 * @property {number[]} origin
 * @property {number} step of a position
 * @property {number} pace of a velocity that is a byte
 * @property {number[]} centre
 * @property {number} reach from the centre to most boids
 * @property {number | null} map deflated: a byte for each sample
 * @property {Field[]} fields
 * @property {number} rules its place in the run's
 * @property {number[]} sent for each flow so far
 *
 * @typedef {{radius: number | null, view: number, goalRadius: number, goals: number[][]}} Rules
 * @typedef {{name: string, values: (number | null)[]}} Series
 * @typedef {{from: string, to: string, type: string}} Flow
 *
 * @typedef {object} RunParts
 * @property {number[]} size
 * @property {string} edges
 * @property {boolean} exact positions are u32 and velocities f32, and not u16 and i8
 * @property {string} colour
 * @property {string | null} field the name of the group whose field is shown first
 * @property {number} trail in ticks
 * @property {number[]} turn yaw and pitch, in degrees
 * @property {Grid | null} grid
 * @property {string[]} groups
 * @property {Rules[][]} rules
 * @property {{name: string, line: number[]}[]} gates
 * @property {Frame[]} frames
 * @property {number} routes deflated u32: for each change ticks from the first frame, a boid, a count and cells
 * @property {{ticks: number[], series: Series[]}} metrics
 * @property {Flow[]} flows
 * @typedef {Page & RunParts} Run
 *
 * @typedef {object} FloodParts
 * @property {Grid} grid
 * @property {number} map
 * @property {Field} field
 * @property {number} takers deflated: the worker that took each sample
 * @property {number} chunk its side, in cells
 * @property {number[][]} goals
 * @property {{turns: number, visits: number}[]} workers
 * @typedef {Page & FloodParts} Flood
 *
 * @typedef {{row: number, values: string[], runs: number, means: (number | null)[], errors: (number | null)[]}} Case
 * @typedef {Page & {keys: string[], metrics: string[], cases: Case[]}} Sweep
 */

/** @returns {Page} */
export function readPage() {
  const holder = part('data');
  const page = JSON.parse(holder.textContent ?? '');
  holder.remove();
  return page;
}

/** @param {Page} page @param {number} layer */
export function bytesOf(page, layer) {
  const text = atob(page.layers[layer]);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {Page} page @param {number} layer */
export async function inflated(page, layer) {
  const stream = new DecompressionStream('deflate');
  const writer = stream.writable.getWriter();
  const [, , buffer] = await Promise.all([
    writer.write(bytesOf(page, layer)),
    writer.close(),
    new Response(stream.readable).arrayBuffer(),
  ]);
  return new Uint8Array(buffer);
}
