// One frame of the creature, drawn around the origin in units where its usual radius is 100.
import anatomy from "../../vaultagent/core/anatomy.json";
import { type Body, css, dye, mix, type Rgb } from "./body";
import type { Expression } from "./expression";

export interface Pose {
  seconds: number;
  breath: number; // -1 to 1
  closed: number; // the eyes, 0 to 1
  glance: readonly [number, number];
  pulse: number;
}

type Pen = CanvasRenderingContext2D;

const WHITE: Rgb = [255, 255, 255];
const LEAF: Rgb = [116, 184, 122];
const TURN = 2 * Math.PI;
const POINTS = 72;

export function draw(pen: Pen, body: Body, face: Expression, pose: Pose): void {
  const size = (body.radius / 100) * anatomy.stages[body.stage] * (1 + 0.1 * pose.pulse);
  const tall = 1 + face.posture + 0.022 * pose.breath + 0.1 * body.drift_stretch;
  const skin = mix(dye(body.core, body.drift_color, body.drift), face.tint, 0.2);
  const edge = outline(body, pose.seconds);
  const floor = Math.max(...edge.map(([, y]) => y));
  aura(pen, face.tint, size, pose.pulse);
  pen.save();
  pen.translate(0, 108);
  pen.fillStyle = "rgba(0,0,0,0.14)";
  oval(pen, 0, 0, (88 * size) / tall, 9 * size);
  pen.rotate(0.35 * face.tilt);
  pen.scale(size / tall, size * tall);
  pen.translate(0, -floor);
  pen.lineJoin = pen.lineCap = "round";
  pen.strokeStyle = css(body.outline);
  pen.lineWidth = 3.5;
  sprout(pen, body, face, edge[0]?.[1] ?? -100, pose.seconds);
  const shade = pen.createRadialGradient(-30, -48, 8, 0, 0, 135);
  shade.addColorStop(0, css(mix(skin, WHITE, 0.5)));
  shade.addColorStop(0.55, css(skin));
  shade.addColorStop(1, css(mix(skin, body.accent, 0.6)));
  pen.fillStyle = shade;
  trace(pen, edge);
  pen.fill();
  pen.stroke();
  pen.translate(6 * face.gaze[0], 8 * face.gaze[1] - 2 * pose.breath);
  pen.rotate(0.65 * face.tilt);
  features(pen, body, face, pose);
  pen.restore();
}

function outline(body: Body, seconds: number): [number, number][] {
  return Array.from({ length: POINTS }, (_, at) => {
    const angle = (TURN * at) / POINTS;
    const form = body.shape.reduce((sum, height, k) => sum + height * Math.cos((k + 1) * angle), 1);
    const sway = 0.012 * Math.sin(3 * angle + 0.9 * seconds) + 0.04 * body.drift_ripple * Math.cos(9 * angle);
    return [100 * (form + sway) * Math.sin(angle), -92 * (form + sway) * Math.cos(angle)];
  });
}

function aura(pen: Pen, tint: Rgb, size: number, pulse: number): void {
  const glow = pen.createRadialGradient(0, 0, 40, 0, 0, 145);
  glow.addColorStop(0, css(tint, 0.34 + 0.4 * pulse));
  glow.addColorStop(1, css(tint, 0));
  pen.save();
  pen.translate(0, 108 - 90 * size);
  pen.scale(size * 1.2, (22 + 90 * size) / 145); // it has faded where the canvas ends
  pen.fillStyle = glow;
  oval(pen, 0, 0, 145, 145);
  pen.restore();
}

/** A leaf for each stage. They perk up and droop with it. */
function sprout(pen: Pen, body: Body, face: Expression, top: number, seconds: number): void {
  const leaves = Object.keys(anatomy.stages).indexOf(body.stage) + 1;
  pen.fillStyle = css(dye(LEAF, body.drift_color, body.drift));
  for (let at = 0; at < leaves; at++) {
    const place = leaves === 1 ? 0.5 : at - (leaves - 1) / 2;
    pen.save();
    pen.translate(0, top + 4);
    pen.rotate(place * (leaves > 2 ? 0.8 : 1.4) * (1 - 3 * face.posture) + 0.06 * Math.sin(1.3 * seconds + at));
    pen.beginPath();
    pen.moveTo(0, 0);
    pen.bezierCurveTo(-17, -12, -12, -30, 0, -38);
    pen.bezierCurveTo(12, -30, 17, -12, 0, 0);
    pen.fill();
    pen.stroke();
    pen.restore();
  }
}

function features(pen: Pen, body: Body, face: Expression, pose: Pose): void {
  const count = Math.round(body.eyes);
  const pitch = Math.max(body.eye_spacing * (count > 2 ? 0.75 : 1), 2 * body.eye_size + 4);
  pen.fillStyle = css(body.accent, 0.2 + 0.45 * Math.max(0, face.smile));
  for (const side of [-1, 1]) oval(pen, side * 58, 24, 14, 8);
  for (let at = 0; at < count; at++) {
    const x = (at - (count - 1) / 2) * pitch;
    pen.save();
    pen.translate(x, -8);
    eye(pen, body, face, pose, -Math.sign(x));
    pen.restore();
  }
  pen.translate(0, 14 + 1.1 * body.eye_size);
  mouth(pen, body, face);
}

/** `inward` is the direction of the nose. */
function eye(pen: Pen, body: Body, face: Expression, pose: Pose, inward: number): void {
  const [width, height] = [body.eye_size, body.eye_size * face.open];
  const upper: [number, number][] = [];
  const lower: [number, number][] = [];
  for (let at = 0; at <= 20; at++) {
    const x = -Math.cos((Math.PI * at) / 20);
    const rim = Math.sqrt(Math.max(0, 1 - x * x));
    const bottom = Math.max(-rim, Math.min(rim, 1 - face.arch * (0.75 + 0.75 * rim)));
    const top = Math.min(bottom, Math.max(-rim, 2 * face.lid - 1 + 0.5 * face.slant * x * inward));
    const shut = 0.1 + 0.4 * rim;
    upper.push([width * x, height * (top + (shut - top) * pose.closed)]);
    lower.unshift([width * x, height * (bottom + (shut - bottom) * pose.closed)]);
  }
  // Where the lids have met there is no eye, but for the line of one that is closing.
  const open = upper.map(([, y], at) => pose.closed > 0.5 || (lower[20 - at]?.[1] ?? y) - y > 0.01);
  const shown = (at: number) => open[at - 1] || open[at] || open[at + 1];
  const edge = [...upper.filter((_, at) => shown(at)), ...lower.filter((_, at) => shown(20 - at))];
  pen.save();
  trace(pen, edge);
  pen.clip();
  pen.fillStyle = "#fff";
  pen.fill();
  const x = 0.45 * width * (face.gaze[0] + pose.glance[0]);
  const y = 0.45 * height * (face.gaze[1] + pose.glance[1] + face.lid - 1.1 * face.arch);
  const pupil = width * face.pupil;
  pen.fillStyle = css(mix(face.tint, body.outline, 0.4));
  oval(pen, x, y, pupil, pupil);
  pen.fillStyle = css(mix(body.outline, [0, 0, 0], 0.5));
  oval(pen, x, y, 0.66 * pupil, 0.66 * pupil);
  pen.fillStyle = "#fff";
  oval(pen, x - 0.34 * pupil, y - 0.36 * pupil, 0.27 * pupil, 0.27 * pupil);
  pen.restore();
  pen.lineWidth = 3;
  trace(pen, edge);
  pen.stroke();
  const brow = -height * (1 - 1.1 * face.lid) - 10;
  const dip = 8 * face.slant * inward;
  pen.globalAlpha = Math.min(1, 0.25 + 1.5 * Math.abs(face.slant) + 3 * Math.abs(face.tilt));
  pen.lineWidth = 4;
  pen.beginPath();
  pen.moveTo(-0.7 * width, brow - dip);
  pen.quadraticCurveTo(0, brow - 7 * (1 - 1.3 * Math.abs(face.slant)), 0.7 * width, brow + dip);
  pen.stroke();
}

function mouth(pen: Pen, body: Body, face: Expression): void {
  const half = 9 + 14 * Math.abs(face.smile) - 10 * face.gape * (1 - Math.abs(face.smile));
  const upper: [number, number][] = [];
  const lower: [number, number][] = [];
  for (let at = 0; at <= 24; at++) {
    const x = -Math.cos((Math.PI * at) / 24);
    const rim = Math.sqrt(Math.max(0, 1 - x * x));
    const bend = 12 * face.smile * (0.5 - x * x) * (1 - 0.7 * face.tremor) * (1 - face.gape);
    const y = bend - 9 * face.smirk * x + 2.6 * face.tremor * Math.cos(3 * Math.PI * x);
    upper.push([half * x, y - 16 * face.gape * rim * (1 - Math.abs(face.smile))]);
    lower.unshift([half * x, y + 42 * face.gape * rim * (0.25 + 0.75 * Math.abs(face.smile))]);
  }
  pen.fillStyle = css(mix(body.outline, body.accent, 0.45));
  trace(pen, [...upper, ...lower]);
  pen.fill();
  pen.stroke();
}

function trace(pen: Pen, points: readonly (readonly [number, number])[]): void {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.closePath();
}

function oval(pen: Pen, x: number, y: number, width: number, height: number): void {
  pen.beginPath();
  pen.ellipse(x, y, Math.max(0, width), Math.max(0, height), 0, 0, TURN);
  pen.fill();
}
