// A face as a continuous function of pleasure, arousal and dominance.
// vaultagent/insight/expression.py has the same rules, for the still portrait.
import { type Body, mix, type Rgb } from "./body";
import { clamp } from "./notes";
import type { Pad } from "./state";

export interface Expression {
  open: number; // the eye's height, where 1 is round
  lid: number; // how much of it the upper lid covers
  slant: number; // above 0 the lids and brows dip toward the nose
  arch: number; // how far the lower lid rises, as in a smile
  gaze: readonly [number, number];
  pupil: number;
  smile: number;
  gape: number;
  smirk: number;
  tremor: number;
  posture: number;
  tilt: number;
  pace: number;
  tint: Rgb;
}

const WARM: Rgb = [255, 176, 59];
const COOL: Rgb = [84, 128, 214];
const HOT: Rgb = [226, 66, 60];
const STILL: Rgb = [120, 178, 170];

export function expressionOf(feeling: Pad, body: Body): Expression {
  // Lived moods seldom pass 0.5, so the middle of the range gets most of the face.
  const p = Math.tanh(2.2 * feeling[0] * body.pleasure_gain);
  const a = Math.tanh(2.2 * feeling[1] * body.arousal_gain);
  const d = Math.tanh(2.2 * feeling[2] * body.dominance_gain);
  const above = (value: number) => Math.max(0, value);
  const [glad, glum, keen, weary, bold, meek] = [above(p), above(-p), above(a), above(-a), above(d), above(-d)];
  const cross = clamp(3.5 * glum * bold, 0, 1);
  return {
    open: 1.08 + 0.3 * a,
    lid: clamp(0.72 * weary + 0.3 * bold * (1 - keen) + 0.3 * cross, 0, 0.7),
    slant: clamp(0.45 * d * (1 - glad * keen * 2) + 1.8 * glum * d, -1, 1),
    arch: clamp(1.25 * glad * glad * (1 - 0.75 * bold), 0, 0.75),
    gaze: [-0.9 * meek * keen + 0.45 * keen * (1 - Math.abs(p)), 0.8 * meek * (1 - keen) + 0.3 * weary - 0.35 * keen],
    pupil: 0.62 + 0.1 * p - 0.5 * glum * keen,
    smile: p + 0.2 * (1 - Math.abs(p)) * (1 - weary),
    gape: clamp(keen * (1 - 1.6 * glum) - 0.2, 0, 1),
    smirk: bold * bold * (1 - keen),
    tremor: clamp(5 * glum * keen * meek, 0, 1),
    posture: 0.07 * a + 0.06 * d,
    tilt: 0.3 * keen * above(1 - 1.4 * Math.abs(p)) - 0.05 * weary,
    pace: 1 + 0.6 * a,
    tint: mix(mix(mix(STILL, WARM, glad), COOL, clamp(1.4 * glum, 0, 1)), HOT, cross),
  };
}
