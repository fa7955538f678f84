// An image of any size on a canvas, in tiles, to zoom and pan. Points are [x, y] in the image's own pixels.

import { address } from "./server.js";

const MOST_TILES_KEPT = 300;
const LARGEST_SCALE = 12;

export class Viewer {
  // `drawOver` is given the context, in the canvas's own CSS pixels, after the image is drawn.
  constructor(canvas, drawOver) {
    Object.assign(this, { canvas, drawOver, image: null, turn: 0, scale: 1, centre: [0, 0], tiles: new Map() });
    new ResizeObserver(() => this.#paint()).observe(canvas);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
      this.zoom(Math.exp(-pixels / 500), [event.offsetX, event.offsetY]);
    }, { passive: false });
  }

  // `image` has the size, the number of levels, the tile's side and the version. With null, nothing is shown.
  show(key, image) {
    Object.assign(this, { key, image, tiles: new Map() });
    delete this.canvas.dataset.shown;
    this.fit();
  }

  get middle() {
    return [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2];
  }

  get matrix() {
    return new DOMMatrix().translate(...this.middle).scale(this.scale).rotate(this.turn).translate(-this.centre[0], -this.centre[1]);
  }

  toImage([x, y]) {
    const point = this.matrix.inverse().transformPoint({ x, y });
    return [point.x, point.y];
  }

  // A function from a box of the image to its left, top, width and height on the canvas.
  placer() {
    const { a, b, c, d, e, f } = this.matrix;
    return ([x1, y1, x2, y2]) => {
      const [left, top, right, foot] = [a * x1 + c * y1 + e, b * x1 + d * y1 + f, a * x2 + c * y2 + e, b * x2 + d * y2 + f];
      return [Math.min(left, right), Math.min(top, foot), Math.abs(right - left), Math.abs(foot - top)];
    };
  }

  get #fittingScale() {
    const [width, height] = this.turn % 180 ? [...this.image.size].reverse() : this.image.size;
    return 0.97 * Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height);
  }

  fit() {
    if (this.image) Object.assign(this, { scale: this.#fittingScale, centre: this.image.size.map((side) => side / 2) });
    this.redraw();
  }

  zoom(factor, about = this.middle) {
    if (!this.image) return;
    const before = this.toImage(about);
    this.scale = Math.max(Math.min(this.scale * factor, LARGEST_SCALE), this.#fittingScale / 2);
    const after = this.toImage(about);
    this.#moveTo(this.centre.map((value, axis) => value + before[axis] - after[axis]));
  }

  // Moves the page by so many of the canvas's pixels.
  pan(across, down) {
    if (this.image) this.#moveTo(this.toImage([this.middle[0] - across, this.middle[1] - down]));
  }

  #moveTo(centre) {
    this.centre = centre.map((value, axis) => Math.min(Math.max(value, 0), this.image.size[axis]));
    this.redraw();
  }

  bringIntoView(box) {
    const [left, top, width, height] = this.placer()(box);
    const isOff = left < 0 || top < 0 || left + width > this.canvas.clientWidth || top + height > this.canvas.clientHeight;
    if (isOff && this.image) this.#moveTo([(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]);
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.#paint();
    });
  }

  #tile(level, column, row, mayFetch) {
    const name = `tile/${level}/${column}/${row}`;
    let tile = this.tiles.get(name);
    if (!tile && !mayFetch) return null;
    if (!tile) {
      tile = Object.assign(new Image(), { onload: () => this.redraw() });
      tile.src = address(name, { page: this.key, version: this.image.version });
    }
    // A Map keeps its order, so the tile that was used longest ago comes first.
    this.tiles.delete(name);
    this.tiles.set(name, tile);
    if (this.tiles.size > MOST_TILES_KEPT) this.tiles.delete(this.tiles.keys().next().value);
    return tile.naturalWidth ? tile : null;
  }

  // Coarser tiles that are at hand are drawn first, so that zooming never shows a gap.
  #paintTiles(context) {
    const { size, levels, tile: side } = this.image;
    const wanted = Math.min(Math.max(Math.floor(-Math.log2(this.scale * devicePixelRatio)), 0), levels - 1);
    const corners = [this.toImage([0, 0]), this.toImage([this.canvas.clientWidth, this.canvas.clientHeight])];
    let isWhole = true;
    for (let level = levels - 1; level >= wanted; level--) {
      const span = side * 2 ** level;
      const [columns, rows] = [0, 1].map((axis) => {
        const [low, high] = corners.map((corner) => corner[axis]).sort((one, other) => one - other);
        return [Math.max(Math.floor(low / span), 0), Math.ceil(Math.min(high, size[axis]) / span)];
      });
      for (let row = rows[0]; row < rows[1]; row++) {
        for (let column = columns[0]; column < columns[1]; column++) {
          const tile = this.#tile(level, column, row, level === wanted || level === levels - 1);
          if (tile) context.drawImage(tile, column * span, row * span, tile.width * 2 ** level, tile.height * 2 ** level);
          else if (level === wanted) isWhole = false;
        }
      }
    }
    if (isWhole) this.canvas.dataset.shown = this.key;
  }

  #paint() {
    const { canvas } = this;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    if (!this.image || !canvas.width) return;
    const context = canvas.getContext("2d");
    context.setTransform(new DOMMatrix().scale(devicePixelRatio).multiply(this.matrix));
    this.#paintTiles(context);
    context.setTransform(new DOMMatrix().scale(devicePixelRatio));
    this.drawOver(context);
  }
}
