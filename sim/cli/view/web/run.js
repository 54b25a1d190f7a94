// The page for a run.
import { Camera } from './camera.js';
import { addMenu, addSwitch, cycleMenu, legendEntry, part } from './dom.js';
import { Frames } from './frames.js';
import { Ground, drawGoal } from './map_image.js';
import { bindKeys } from './keyboard.js';
import { Marks } from './boids.js';
import { addMetrics } from './metrics.js';
import { clamp, figure, lastUpTo } from './numbers.js';
import { Player } from './player.js';
import { drawEdges, drawGates, drawGraticule } from './overlays.js';
import { Chosen } from './selection.js';
import { Stage } from './canvas.js';
import { addTraffic } from './traffic.js';
/** @import {Run} from './data.js' */
/** @import {Theme} from './theme.js' */

class RunView {
  /** @param {Run} run @param {Frames} frames @param {Theme} theme */
  constructor(run, frames, theme) {
    const ticks = run.frames.map((frame) => frame.tick);
    const last = ticks[ticks.length - 1];
    this.run = run;
    this.frames = frames;
    this.theme = theme;
    this.player = new Player(
      ticks,
      Math.max(30, (last - ticks[0]) / 60),
      (tick) => `tick ${figure(tick)} of ${figure(last)}`,
    );
    this.stage = new Stage(new Camera(run.size.length, run.turn));
    this.ground = run.grid && new Ground(run, run.grid, this.stage);
    this.marks = new Marks(this.stage, frames);
    this.chosen = new Chosen(this.stage, frames, this.ground);
    this.showTraffic = addTraffic(run);
    this.showMetrics = addMetrics(run, (tick) => this.player.seek(tick));
    this.fieldGroups = [
      ...new Set(run.frames.flatMap(({ fields }) => fields.map(({ group }) => group))),
    ];
    this.options = this.addOptions();

    this.player.moved = () => this.stage.draw();
    this.stage.paint = () => this.paint();
    this.stage.clicked = (x, y) =>
      this.chosen.choose(frames.at(this.player.index).numbers[this.marks.pick(x, y)] ?? NaN);
    theme.changed = () => this.restyle();
  }

  addOptions() {
    const { run, fieldGroups } = this;
    const restyle = () => this.restyle();
    const colour = addMenu(part('options'), 'colour', 'Colour by', ['group', 'heading'], restyle);
    const trails = addSwitch('trails', 'Trails', run.trail > 0, restyle);
    colour.value = run.colour;
    bindKeys('C, T', 'Colours, trails', { c: () => cycleMenu(colour), t: () => trails.click() });
    if (!fieldGroups.length) return { colour, trails };
    const names = [...fieldGroups.map((group) => run.groups[group]), '(none)'];
    const field = addMenu(part('options'), 'field', 'Field', names, restyle);
    if (run.field !== null)
      field.selectedIndex = names.indexOf(names.includes(run.field) ? run.field : '(none)');
    const arrows = addSwitch('arrows', 'Arrows', true, restyle);
    bindKeys('F', 'The next field', { f: () => cycleMenu(field) });
    return { colour, trails, field, arrows };
  }

  /** Undefined for none. */
  get fieldGroup() {
    return this.fieldGroups[this.options.field?.selectedIndex ?? -1];
  }

  restyle() {
    const { run, theme } = this;
    part('legend').replaceChildren(
      ...(this.options.colour.value === 'heading'
        ? [legendEntry(theme.colours.headings, 'heading +x, +y, −x, −y')]
        : run.groups.map((name, group) => legendEntry([theme.groupColour(group)], name))),
      ...(this.fieldGroup === undefined
        ? []
        : [legendEntry(theme.colours.heat, 'near the goal to far')]),
    );
    this.stage.draw();
  }

  /** An open world has no edges to fit, so the camera follows its boids. Returns their reach. */
  aim() {
    const { run, player } = this;
    const { camera } = this.stage;
    if (run.edges !== 'open') {
      const half = run.size.map((side) => side / 2);
      camera.frame(half, half);
      return 0;
    }
    const { index, fraction } = player;
    const [now, next = now] = run.frames.slice(index, index + 2);
    const reach = now.reach + (next.reach - now.reach) * fraction;
    const centre = now.centre.map((at, axis) => at + (next.centre[axis] - at) * fraction);
    camera.frame(centre, [reach, reach], true);
    return reach;
  }

  paintGround() {
    const { run, stage, ground } = this;
    const { colours } = this.theme;
    const frame = run.frames[this.player.index];
    const reach = this.aim();
    stage.pen.fillStyle = reach ? colours.ground : colours.background;
    stage.pen.fillRect(0, 0, stage.camera.width, stage.camera.height);
    if (reach) drawGraticule(stage, reach, colours);
    else drawEdges(stage, run.size, colours);
    if (ground && frame.map !== null) {
      ground.update(
        frame.map,
        frame.fields.find(({ group }) => group === this.fieldGroup),
        colours,
      );
      ground.draw();
      if (ground.shown.field && this.options.arrows?.checked)
        ground.drawArrows(ground.shown.field, colours.ink);
    }
    drawGates(stage, run, colours);
    for (const { goals, goalRadius } of run.rules[frame.rules])
      for (const goal of goals) drawGoal(stage, goal, goalRadius, colours);
  }

  /** Darts shrink to keep apart, and to fit a map's doors. @param {number} count */
  dartLength(count) {
    const { width, height, zoom, scale } = this.stage.camera;
    const longest = 13 * clamp(zoom ** 0.35, 0.5, 2);
    const door = this.ground ? Math.max(this.ground.grid.cellSize * scale, 7) : Infinity;
    return clamp(0.45 * Math.sqrt((width * height) / count) * zoom, 1, Math.min(longest, door));
  }

  paint() {
    const { run, marks, player } = this;
    const { colours } = this.theme;
    const { index } = player;
    const flock = this.frames.moving(index, player.fraction);
    this.paintGround();
    marks.survey(flock, colours, this.options.colour.value === 'heading');
    if (this.options.trails.checked) {
      const since = lastUpTo(player.stops, player.stops[index] - (run.trail || 20));
      marks.drawTrails(flock, index, index - since);
    }
    marks.draw(this.dartLength(flock.numbers.length), colours.ground);
    this.chosen.draw(flock, index, colours);
    this.showMetrics(player.time, player.stops[player.index]);
    this.showTraffic(run.frames[index].sent);
  }
}

/** @param {Run} run @param {Theme} theme */
export async function showRun(run, theme) {
  const frames = new Frames(run);
  await frames.load();
  const view = new RunView(run, frames, theme);
  part('film').classList.toggle('placeless', !run.groups.length && !run.grid);
  view.restyle();
}
