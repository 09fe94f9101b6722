// What the agent's notes say, as data for the workshop and the chat.
import { clamp, type Note, type Notes, number, or, text } from "./notes";

export interface Need {
  name: string;
  path: string;
  level: number;
  threshold: number;
}

export interface Item {
  path: string;
  text: string;
}

export interface Line {
  id: string;
  time: string;
  own: boolean;
  pending: boolean;
  text: string;
}

interface Beat {
  action: string;
  by: string;
  pressed: string;
  serves: string[];
}

const ENTRY = /^> \*\*(\d\d:\d\d) [^*\n]+\*\* \([^()\n]*\):(.*(?:\n>.*)*)\n\n\^([mfrx])-(\w+)$/gm;

export async function needs(notes: Notes, state: Note | null): Promise<Need[]> {
  return (await notes.within("Agent/Needs")).map((note) => {
    const letters = note.name.toLowerCase().normalize("NFD").replace(/[\p{M}'’]/gu, "");
    const name = (letters.match(/[\p{L}\p{N}]+/gu) ?? []).join("_");
    const level = clamp(or(number(state, `need_${name}`), or(number(note, "agent_setpoint"), 7)), 0, 10);
    return { name, path: note.path, level, threshold: clamp(or(number(note, "agent_threshold"), 3), 0, 10) };
  });
}

/** The last lines of a folder with a note for each day, the newest first. */
export async function latest(notes: Notes, folder: string, most: number): Promise<Item[]> {
  return (await notes.within(folder, 3)).flatMap(linesOf).slice(-most).reverse();
}

export function linesOf(note: Note): Item[] {
  const lines = note.body.replace(/%%[^]*?%%/g, "").split("\n").filter((line) => line.trim());
  return lines.map((line) => ({ path: note.path, text: line.replace(/^[-*] /, "") }));
}

export async function diet(notes: Notes): Promise<[string, number][]> {
  const rows = (await notes.one("Agent/Diet.md"))?.body.matchAll(/^\| *([^|\n]+?) *\| *(\d+) *\|/gm) ?? [];
  return [...rows].map((row) => [row[1] ?? "", Number(row[2])]);
}

/** Calls and dollars of the latest day that has any. */
export async function spend(notes: Notes): Promise<[string, number, number] | null> {
  const body = (await notes.one("Agent/Spend.md"))?.body ?? "";
  const row = [...body.matchAll(/^\| *([\d-]{10}) *\| *(\d+) *\| *([\d.]+) *\|/gm)].pop();
  return row ? [row[1] ?? "", Number(row[2]), Number(row[3])] : null;
}

/** For each day, the share of coherent beats and its chance level, as `report` counts them. */
export async function coherence(notes: Notes): Promise<[string, number, number][]> {
  return (await notes.within("Agent/Log", 14)).flatMap((note) => {
    const beats = [...note.body.matchAll(/%%(\{.*\})%%$/gm)].flatMap((found) => judged(found[1] ?? ""));
    const answering = (need: string) => beats.filter((beat) => beat.serves.includes(need)).length;
    const share = beats.filter((beat) => beat.serves.includes(beat.pressed)).length / beats.length;
    const chance = beats.reduce((sum, beat) => sum + answering(beat.pressed), 0) / beats.length ** 2;
    return beats.length ? [[note.name, share, chance] as [string, number, number]] : [];
  });
}

/** What has been said, and then what is saved and not yet in the conversation. */
export async function conversation(notes: Notes, most: number): Promise<Line[]> {
  const days = await notes.within("Agent/Conversations", 3);
  const said = days.flatMap((note) =>
    [...note.body.matchAll(ENTRY)].map(([, time = "", words = "", mark = "", key = ""]) => {
      const own = "mf".includes(mark);
      return { id: `${own}${key}`, time, own, pending: false, text: words.replace(/\n> ?/g, "\n").trim() };
    }),
  );
  const saved = [...(await notes.within("Agent/Arrivals")), ...(await notes.within("Agent/Messages"))];
  const lines = new Map(said.map((line) => [line.id, line]));
  for (const note of saved.filter((one) => text(one, "agent_channel") !== "wake-up")) {
    const id = `true${text(note, "agent_id")}`;
    const line = lines.get(id) ?? { id, time: "", own: true, text: note.body.trim() || "🎙" };
    lines.set(id, { ...line, pending: true });
  }
  return [...lines.values()].slice(-most);
}

function judged(figures: string): Beat[] {
  try {
    const beat = JSON.parse(figures) as Beat;
    const free = !["task", "watch"].includes(beat.action) && (beat.action !== "rest" || beat.by === "model");
    return ["model", "rule"].includes(beat.by) && free && beat.pressed ? [{ ...beat, serves: [...beat.serves] }] : [];
  } catch {
    return [];
  }
}
