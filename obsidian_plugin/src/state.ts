// Agent/State.md, with the settings that give it meaning.
import anatomy from "../../vaultagent/core/anatomy.json";
import { clamp, type Note, number, or, text } from "./notes";
import { type Mood, moodNamed, say } from "./words";

export type Pad = readonly [number, number, number];

export interface State {
  note: Note | null;
  mood: Pad;
  word: Mood;
  /** The emotions of the moment, and when they were at that strength. */
  stir: Pad;
  stirred: number;
  pulse: number;
  staleAfter: number;
  dormant: boolean;
  slept: number;
  hints: string[];
}

interface Exact {
  at?: number;
  offset?: number;
  stir?: number[];
  word?: string;
}

export const MINUTE = 60_000;
export const PARTS = ["pleasure", "arousal", "dominance"] as const;

export function stateOf(note: Note | null, settings: Note | null): State {
  const exact = exactOf(note);
  const time = (key: string) => {
    const stored = text(note, key);
    const zoned = /(Z|[+-]\d\d:\d\d)$/.test(stored) || exact.offset === undefined;
    return zoned ? Date.parse(stored) : Date.parse(`${stored}Z`) - 1000 * (exact.offset ?? 0);
  };
  const figures = PARTS.map((part) => number(note, `mood_${part}`));
  const typed = moodNamed(text(note, "mood"));
  const retyped = typed && (figures.some(Number.isNaN) || (exact.word && exact.word !== typed));
  const mood = pad(retyped ? anatomy.moods[typed] : figures);
  const missing = PARTS.filter((_, at) => Number.isNaN(figures[at])).map((part) => `mood_${part}`);
  const unread = !note || note.broken;
  const hint = unread ? say("unread", { path: "Agent/State.md" }) : say("wrong", { names: missing.join(", ") });
  const slept = time("agent_last_sleep");
  return {
    note,
    mood,
    word: nearest(mood),
    stir: pad(Array.isArray(exact.stir) ? exact.stir : []),
    stirred: 1000 * or(Number(exact.at), 0),
    pulse: time("agent_pulse"),
    staleAfter: (2 * or(number(settings, "heartbeat_minutes"), 30) + 5) * MINUTE,
    dormant: text(note, "agent_dormant") === "true",
    slept: time("agent_last_input") > slept ? NaN : slept,
    hints: missing.length ? [hint] : [],
  };
}

/** The mood, with what is left of the emotions. */
export function feeling(state: State, now: number): Pad {
  const left = Math.exp(-Math.max(0, now - state.stirred) / (15 * MINUTE));
  return pad(state.mood.map((value, at) => value + left * (state.stir[at] ?? 0)));
}

/** What is wrong with the pulse, if anything. A dead agent looks just like a quiet one. */
export function pulseWarning(state: State, now: number): string {
  if (Number.isNaN(state.pulse)) return say("noPulse");
  return now - state.pulse > state.staleAfter ? say("stalePulse", { time: span(now - state.pulse) }) : "";
}

export function span(milliseconds: number): string {
  const minutes = Math.max(0, Math.round(milliseconds / MINUTE));
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} d`;
}

function pad(values: readonly number[]): Pad {
  const part = (at: number) => clamp(or(Number(values[at]), 0), -1, 1);
  return [part(0), part(1), part(2)];
}

function nearest(mood: Pad): Mood {
  const distance = (word: Mood) => Math.hypot(...pad(anatomy.moods[word]).map((v, at) => v - (mood[at] ?? 0)));
  return (Object.keys(anatomy.moods) as Mood[]).reduce((a, b) => (distance(b) < distance(a) ? b : a));
}

function exactOf(note: Note | null): Exact {
  try {
    return { ...(JSON.parse(/^%% exact (.*) %%$/m.exec(note?.body ?? "")?.[1] ?? "") as Exact) };
  } catch {
    return {};
  }
}
