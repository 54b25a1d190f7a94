// What a world has besides its boids and its map: edges, or a grid where there are none, and gates.
import { roundStep } from './numbers.js';
/** @import {Colours, Run} from './data.js' */
/** @import {Stage} from './canvas.js' */

/** Adds a line through some points to the pen's path. @param {Stage} stage @param {ArrayLike<number>[]} points */
export function traceLine({ pen, camera }, points) {
  let joined = false;
  for (const point of points) {
    const [x, y] = camera.place(point);
    if (joined && camera.nearness) pen.lineTo(x, y);
    else pen.moveTo(x, y);
    joined = camera.nearness > 0;
  }
}

/** @param {Stage} stage @param {number[]} size @param {Colours} colours */
export function drawEdges(stage, [width, height, depth], colours) {
  const { pen } = stage;
  const corners = [
    [0, 0],
    [width, 0],
    [width, height],
    [0, height],
    [0, 0],
  ];
  Object.assign(pen, { fillStyle: colours.ground, strokeStyle: colours.grid, lineWidth: 1 });
  pen.beginPath();
  traceLine(stage, corners);
  pen.fill();
  if (depth) {
    traceLine(
      stage,
      corners.map((corner) => [...corner, depth]),
    );
    for (const corner of corners) traceLine(stage, [corner, [...corner, depth]]);
  }
  pen.stroke();
}

/** Fixed in an open world, so that a flock that is followed can be seen to move.
 * @param {Stage} stage @param {number} reach @param {Colours} colours */
export function drawGraticule(stage, reach, colours) {
  const { pen, camera } = stage;
  const [low, high] = camera.solid
    ? [-1, 1].map((side) => camera.centre.map((middle) => middle + side * reach))
    : [camera.under(0, 0), camera.under(camera.width, camera.height)];
  const step = roundStep((high[1] - low[1]) / 10);
  const floor = camera.solid ? camera.centre[2] - 0.6 * reach : 0;
  Object.assign(pen, { strokeStyle: colours.grid, lineWidth: 1, globalAlpha: 0.6 });
  pen.beginPath();
  for (let x = Math.ceil(low[0] / step); x * step <= high[0]; x++)
    traceLine(stage, [
      [x * step, low[1], floor],
      [x * step, high[1], floor],
    ]);
  for (let y = Math.ceil(low[1] / step); y * step <= high[1]; y++)
    traceLine(stage, [
      [low[0], y * step, floor],
      [high[0], y * step, floor],
    ]);
  pen.stroke();
  pen.globalAlpha = 1;
}

/** @param {Stage} stage @param {Run} run @param {Colours} colours */
export function drawGates(stage, run, colours) {
  const { pen, camera } = stage;
  Object.assign(pen, { strokeStyle: colours.ink, fillStyle: colours.ink, lineWidth: 1.5 });
  pen.font = '12px system-ui, sans-serif';
  pen.setLineDash([2, 3]);
  for (const { name, line } of run.gates) {
    pen.beginPath();
    traceLine(stage, [line.slice(0, 2), line.slice(2)]);
    pen.stroke();
    pen.fillText(name, camera.x + 5, camera.y + 12);
  }
  pen.setLineDash([]);
}
