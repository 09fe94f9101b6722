// Keeps the creature alive on a canvas, and only while someone can see it.
import { Component } from "obsidian";
import type { Body } from "./body";
import { draw, type Pose } from "./creature";
import { expressionOf } from "./expression";
import type { Pad } from "./state";

export interface Scene {
  body: Body;
  feeling: Pad;
  asleep: boolean;
}

interface Mote {
  name: string;
  born: number;
  angle: number;
}

const FRAME_MS = 1000 / 30;
const EASE_SECONDS = 0.22;
const MOTE_SECONDS = 5;
const ASLEEP: Pad = [0.08, -0.3, 0];

export class Tank extends Component {
  private scene: Scene | null = null;
  private shown: Pad | null = null;
  private motes: Mote[] = [];
  private pose: Pose = { seconds: 0, breath: 0, closed: 0, glance: [0, 0], pulse: 0 };
  private times = { pulsed: -9, blink: 1.5, saccade: 1, phase: 0, drowse: 0, frame: 0, motes: 0 };
  private aim: readonly [number, number] = [0, 0];
  private request = 0;
  private onScreen = false;
  private ink = "";
  private font = "";
  private readonly stillness: MediaQueryList;

  constructor(private readonly canvas: HTMLCanvasElement) {
    super();
    this.stillness = canvas.win.matchMedia("(prefers-reduced-motion: reduce)");
  }

  get visible(): boolean {
    return this.onScreen && !this.canvas.doc.hidden;
  }

  onload(): void {
    const wake = () => this.wake();
    const seeing = new IntersectionObserver((entries) => {
      this.onScreen = entries[entries.length - 1]?.isIntersecting ?? false;
      wake();
    });
    const sizing = new ResizeObserver(wake);
    seeing.observe(this.canvas);
    sizing.observe(this.canvas);
    this.stillness.addEventListener("change", wake);
    this.registerDomEvent(this.canvas.doc, "visibilitychange", wake);
    this.register(() => {
      seeing.disconnect();
      sizing.disconnect();
      this.stillness.removeEventListener("change", wake);
      this.canvas.win.cancelAnimationFrame(this.request);
    });
  }

  show(scene: Scene): void {
    this.scene = scene;
    this.wake();
  }

  /** Something has happened. A name drifts out of the body. */
  pulse(name = ""): void {
    const { seconds } = this.pose;
    this.times.pulsed = seconds;
    if (!name || !this.visible) return;
    const angle = [0.9, -0.9, 0.5, -0.5, 1.25, -1.25][this.times.motes++ % 6] ?? 0;
    this.motes = [...this.motes.slice(-5), { name, born: seconds, angle }];
  }

  private wake(): void {
    const { canvas } = this;
    canvas.win.cancelAnimationFrame(this.request);
    if (!this.visible) return;
    const style = canvas.win.getComputedStyle(canvas);
    [this.ink, this.font] = [style.color, style.fontFamily];
    const density = Math.min(2, canvas.win.devicePixelRatio);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * density));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.times.frame = 0;
    this.request = canvas.win.requestAnimationFrame(this.frame);
  }

  private readonly frame = (now: number): void => {
    const { scene, times } = this;
    if (!scene) return;
    const still = this.stillness.matches;
    if (!still) this.request = this.canvas.win.requestAnimationFrame(this.frame);
    if (times.frame && now - times.frame < FRAME_MS - 2) return;
    const elapsed = times.frame ? Math.min(0.1, (now - times.frame) / 1000) : 0;
    const eased = still || !this.shown ? 1 : 1 - Math.exp(-elapsed / EASE_SECONDS);
    const [from, to] = [this.shown ?? scene.feeling, scene.asleep ? ASLEEP : scene.feeling];
    const part = (at: 0 | 1 | 2) => from[at] + (to[at] - from[at]) * eased;
    this.shown = [part(0), part(1), part(2)];
    times.frame = now;
    times.drowse += (Number(scene.asleep) - times.drowse) * eased;
    const face = expressionOf(this.shown, scene.body);
    if (still) this.pose = { seconds: 0, breath: 0, closed: times.drowse, glance: [0, 0], pulse: 0 };
    else this.move(scene.body, face.pace, elapsed);
    this.paint((pen) => {
      draw(pen, scene.body, face, this.pose);
      this.drift(pen, scene.asleep, still);
    });
  };

  private move(body: Body, pace: number, elapsed: number): void {
    const { times } = this;
    const seconds = this.pose.seconds + elapsed;
    times.phase += (2 * Math.PI * elapsed * pace) / body.breath_seconds;
    if (seconds > times.blink + 0.2 || times.blink - seconds > 2 * body.blink_seconds) {
      times.blink = seconds + (body.blink_seconds / pace) * (0.5 + Math.random());
    }
    if (seconds > times.saccade) {
      times.saccade = seconds + (0.7 + 2.5 * Math.random()) / pace;
      this.aim = [0.6 * (Math.random() - 0.5), 0.3 * (Math.random() - 0.5)];
    }
    const blink = Math.max(0, 1 - Math.abs(seconds - times.blink - 0.1) / 0.1);
    const [x, y] = this.pose.glance;
    const since = (seconds - times.pulsed) / 0.22;
    this.pose = {
      seconds,
      breath: Math.sin(times.phase),
      closed: Math.max(Math.min(1, 1.4 * blink), times.drowse),
      glance: [x + 0.6 * (this.aim[0] - x), y + 0.6 * (this.aim[1] - y)],
      pulse: Math.max(0, since * Math.exp(1 - since)),
    };
  }

  private paint(content: (pen: CanvasRenderingContext2D) => void): void {
    const { width, height } = this.canvas;
    const pen = this.canvas.getContext("2d");
    if (!pen) return;
    const scale = Math.min(width / 320, height / 290);
    pen.setTransform(1, 0, 0, 1, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.setTransform(scale, 0, 0, scale, width / 2, height / 2 + 14 * scale);
    content(pen);
  }

  private drift(pen: CanvasRenderingContext2D, asleep: boolean, still: boolean): void {
    const { seconds } = this.pose;
    this.motes = this.motes.filter((mote) => !still && seconds - mote.born < MOTE_SECONDS);
    pen.fillStyle = this.ink;
    pen.textAlign = "center";
    pen.font = `500 14px ${this.font}`;
    for (const { name, born, angle } of this.motes) {
      const age = (seconds - born) / MOTE_SECONDS;
      const far = 100 + 55 * Math.sqrt(age);
      pen.globalAlpha = Math.min(1, 10 * age, 2.5 * (1 - age));
      pen.fillText(name, 0.8 * far * Math.sin(angle), 15 - far * Math.cos(angle) - 25 * age);
    }
    for (const step of asleep ? [0.2, 0.53, 0.86] : []) {
      const age = (seconds / 5 + step) % 1;
      pen.globalAlpha = Math.sin(Math.PI * age);
      pen.font = `600 ${Math.round(14 + 16 * age)}px ${this.font}`;
      pen.fillText("z", 70 + 45 * age, -45 - 70 * age);
    }
    pen.globalAlpha = 1;
  }
}
