// The agent's live signals. Both files are hidden, so Obsidian Sync leaves them on this machine.
import type { DataAdapter } from "obsidian";

export interface Signals {
  time: number;
  asleep: boolean;
  events: [number, string][];
  progress: Record<string, [string, number | null] | undefined>;
  host: Record<string, number | undefined>;
}

const SIGNALS = "Agent/.live.json";
const WATCHING = "Agent/.watching";
const ASK_EVERY_MS = 20_000;
const FRESH_MS = 10_000;

export class Live {
  signals: Signals | null = null;
  private asked = 0;
  private heard = Date.now();

  constructor(private readonly adapter: DataAdapter) {}

  /** Returns the names of what has happened since. The agent writes only while it is asked to. */
  async poll(): Promise<string[]> {
    const now = Date.now();
    try {
      if (Math.abs(now - this.asked) > ASK_EVERY_MS) {
        this.asked = now;
        if (await this.adapter.exists("Agent")) await this.adapter.write(WATCHING, "");
      }
      const read = JSON.parse(await this.adapter.read(SIGNALS)) as Signals;
      const events = read.events.filter(([time]) => time > this.heard && now - time < FRESH_MS);
      this.heard = Math.max(this.heard, ...events.map(([time]) => time));
      const whole = { ...read, progress: { ...read.progress }, host: { ...read.host } };
      this.signals = Math.abs(now - read.time) < FRESH_MS ? whole : null;
      return events.map(([, name]) => String(name));
    } catch {
      this.signals = null;
      return [];
    }
  }
}
