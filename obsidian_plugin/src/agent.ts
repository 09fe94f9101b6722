// The agent as its notes show it now, shared by the view and the status bar.
import { type App, Notice } from "obsidian";
import { type Body, bodyOf } from "./body";
import { Live } from "./live";
import { type Note, Notes, text } from "./notes";
import { Requests } from "./requests";
import { MINUTE, type State, stateOf } from "./state";
import { say, speak } from "./words";

export const SETTINGS = "Agent/Settings.md";

export class Agent {
  readonly notes: Notes;
  readonly live: Live;
  readonly requests: Requests;
  settings: Note | null = null;
  body: Body = bodyOf(null);
  state: State = stateOf(null, null);

  constructor(readonly app: App) {
    this.notes = new Notes(app.vault);
    this.live = new Live(app.vault.adapter);
    this.requests = new Requests(app);
  }

  get inbox(): string {
    return text(this.settings, "inbox_folder") || "Inbox";
  }

  get library(): string {
    return text(this.settings, "library_folder") || "Library";
  }

  /** A sleep may take under a second, so the creature dozes a little after one. */
  get asleep(): boolean {
    const dozing = Math.abs(Date.now() - this.state.slept) < 2 * MINUTE;
    return Boolean(this.live.signals?.asleep) || this.state.dormant || dozing;
  }

  async read(): Promise<void> {
    this.settings = await this.notes.one(SETTINGS);
    speak(text(this.settings, "language"));
    this.body = bodyOf(await this.notes.one("Agent/Body.md"));
    this.state = stateOf(await this.notes.one("Agent/State.md"), this.settings);
  }

  open(link: string): void {
    void this.app.workspace.openLinkText(link, "", false);
  }

  /** Whether it worked. If not, the owner is told why. */
  async attempt(work: Promise<void>): Promise<boolean> {
    try {
      await work;
      return true;
    } catch (error) {
      new Notice(say("failed", { reason: error instanceof Error ? error.message : "?" }));
      return false;
    }
  }
}
