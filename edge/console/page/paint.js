// Drawing the camera's picture, and what lies over it. Places are in fractions of the frame.

const COLOURS = { named: "#3ddc8a", unknown: "#ffb03a", other: "#f0f0f0", window: "#e87bf0", line: "#3cc0ff", zone: "#3cc0ff", mask: "#ff6b61" };
const TALLEST = 0.72; // of the browser's window

export const standing = (track) => (track.name ? "named" : track.unknown ? "unknown" : "other");

export async function decoded(live) {
  if (!live.picture) return null;
  const image = Object.assign(new Image(), { src: live.picture });
  await image.decode();
  return image;
}

export class Painter {
  // `part` is the share of the image to show.
  constructor(canvas, image, part = [0, 0, 1, 1]) {
    const crop = image && part.map((share, index) => share * (index % 2 ? image.height : image.width));
    const aspect = crop ? crop[2] / crop[3] : 4 / 3;
    canvas.style.maxWidth = `${Math.round(TALLEST * innerHeight * aspect)}px`;
    this.width = canvas.clientWidth;
    this.height = Math.round(this.width / aspect);
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    this.pen = canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.pen, { font: "600 13px system-ui, sans-serif", lineJoin: "round", imageSmoothingQuality: "high" });
    if (image) this.pen.drawImage(image, ...crop, 0, 0, this.width, this.height);
  }

  place([x, y]) {
    return [x * this.width, y * this.height];
  }

  box([x, y, w, h], colour, width, dash = []) {
    Object.assign(this.pen, { strokeStyle: COLOURS[colour], lineWidth: width });
    this.pen.setLineDash(dash);
    this.pen.strokeRect(...this.place([x, y]), ...this.place([w, h]));
    this.pen.setLineDash([]);
  }

  label(text, [x, y], colour) {
    const width = Math.min(this.pen.measureText(text).width + 12, this.width);
    x = Math.max(Math.min(x, this.width - width), 0);
    y = Math.min(Math.max(y - 21, 0), this.height - 20);
    this.pen.fillStyle = COLOURS[colour];
    this.pen.fillRect(x, y, width, 20);
    this.pen.fillStyle = "#101514";
    this.pen.fillText(text, x + 6, y + 14.5, width - 12);
  }

  track(track) {
    if (track.body) this.box(track.body, standing(track), 1);
    if (track.face) this.box(track.face, standing(track), 2);
    this.label(track.name ?? (track.unknown ? "unknown" : track.reason), this.place(track.body ?? track.face), standing(track));
  }

  shape({ kind, name, points }, handles = false) {
    const pen = this.pen, corners = points.map((point) => this.place(point));
    Object.assign(pen, { strokeStyle: COLOURS[kind], fillStyle: `${COLOURS[kind]}38`, lineWidth: 2.5 });
    pen.beginPath();
    corners.forEach((corner) => pen.lineTo(...corner));
    if (kind !== "line") pen.closePath(), pen.fill();
    pen.stroke();
    if (kind === "line" && corners.length === 2) this.arrow(...corners);
    for (const corner of handles ? corners : []) {
      pen.beginPath();
      pen.arc(...corner, 7, 0, 2 * Math.PI);
      pen.fillStyle = "#fff";
      pen.fill();
      pen.stroke();
    }
    const [x, y] = corners.reduce((a, b) => (b[1] > a[1] ? b : a));
    if (name) this.label(name, [x + 10, y - 6], kind);
  }

  // It points the way that counts as "in".
  arrow([ax, ay], [bx, by]) {
    const pen = this.pen, turn = Math.atan2(ax - bx, by - ay), x = (ax + bx) / 2, y = (ay + by) / 2;
    pen.save();
    pen.translate(x, y);
    pen.rotate(turn);
    pen.stroke(new Path2D("M0 0H24M16 -7L24 0L16 7"));
    pen.restore();
    this.label("in", [x + 42 * Math.cos(turn) - 12, y + 42 * Math.sin(turn) + 11], "line");
  }
}

export function pointer(event) {
  const { left, top, width, height } = event.currentTarget.getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height].map((share) => Math.min(Math.max(share, 0), 1));
}
