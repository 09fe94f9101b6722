// Agent/Body.md. Whatever is missing or wrong has a default, and a hint says so.
import anatomy from "../../vaultagent/core/anatomy.json";
import { clamp, type Note, number, text } from "./notes";
import { say } from "./words";

export type Rgb = readonly [number, number, number];
type Numbers = Record<keyof typeof anatomy.numbers, number>;
type Colors = Record<keyof typeof anatomy.colors, Rgb>;

export interface Body extends Numbers, Colors {
  shape: number[];
  stage: keyof typeof anatomy.stages;
  hints: string[];
}

export function bodyOf(note: Note | null): Body {
  const wrong: string[] = [];
  function checked<T>(name: string, value: T | undefined, otherwise: T): T {
    const unset = !text(note, `body_${name}`) && name.startsWith("drift");
    if (value === undefined && !unset) wrong.push(`body_${name}`);
    return value ?? otherwise;
  }
  function word<T extends object>(name: string, known: T, otherwise: keyof T): keyof T {
    const typed = text(note, `body_${name}`).toLowerCase();
    return checked(name, Object.keys(known).find((one) => one === typed) as keyof T | undefined, otherwise);
  }
  const numbers = Object.entries(anatomy.numbers).map(([name, [usual = 0, low = 0, high = 0]]) => {
    const value = number(note, `body_${name}`);
    const otherwise = Number.isNaN(value) ? usual : clamp(value, low, high);
    return [name, checked(name, value === otherwise ? value : undefined, otherwise)];
  });
  const colors = Object.entries(anatomy.colors).map(([name, usual]) => [
    name,
    checked(name, rgb(text(note, `body_${name}`)), rgb(usual)),
  ]);
  const shape = anatomy.shapes[word("shape", anatomy.shapes, "blob")];
  const stage = word("stage", anatomy.stages, "newborn");
  const unread = !note || note.broken;
  const hint = unread ? say("unread", { path: "Agent/Body.md" }) : say("wrong", { names: wrong.join(", ") });
  const parts = Object.fromEntries([...numbers, ...colors]) as Numbers & Colors;
  return { ...parts, shape, stage, hints: wrong.length ? [hint] : [] };
}

export function mix(from: Rgb, to: Rgb, share: number): Rgb {
  const part = (at: 0 | 1 | 2) => from[at] + (to[at] - from[at]) * share;
  return [part(0), part(1), part(2)];
}

/** Round the wheel of hues, since a straight mix of opposite colours is grey. */
export function dye(from: Rgb, to: Rgb, share: number): Rgb {
  const [start, end] = [wheel(from), wheel(to)];
  const [hue, chroma, top] = mix(start, [start[0] + ((end[0] - start[0] + 9) % 6) - 3, end[1], end[2]], share);
  const part = (offset: number) => ((k) => top - chroma * clamp(Math.min(k, 4 - k), 0, 1))((offset + hue + 12) % 6);
  return [part(5), part(3), part(1)];
}

/** Hue in sixths of a turn, chroma, and the brightest channel. */
function wheel([red, green, blue]: Rgb): Rgb {
  const top = Math.max(red, green, blue);
  const chroma = top - Math.min(red, green, blue);
  const lean = top === red ? green - blue : top === green ? 2 * chroma + blue - red : 4 * chroma + red - green;
  return [lean / (chroma || 1), chroma, top];
}

export function css(color: Rgb, alpha = 1): string {
  return `rgba(${color.map(Math.round).join(",")},${alpha.toFixed(3)})`;
}

function rgb(typed: string): Rgb | undefined {
  const digits = /^#?([\da-f]{3}|[\da-f]{6})$/i.exec(typed)?.[1];
  if (!digits) return undefined;
  const value = parseInt(digits.length === 3 ? digits.replace(/./g, "$&$&") : digits, 16);
  return [value >> 16, (value >> 8) & 255, value & 255];
}
