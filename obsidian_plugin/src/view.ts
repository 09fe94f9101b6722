// The sidebar: the tank, and under it the overview, the chat or the workshop.
import { ItemView, type WorkspaceLeaf } from "obsidian";
import { actionsOf } from "./actions";
import type { Agent } from "./agent";
import { Chat } from "./chat";
import { text } from "./notes";
import { Overview } from "./overview";
import { button, Slot } from "./parts";
import { feeling, pulseWarning, span } from "./state";
import { Tank } from "./tank";
import { language, named, say } from "./words";
import { Workshop } from "./workshop";

export const VIEW = "vaultagent";

const TABS = ["tank", "chat", "workshop"] as const;
const POLL_MS = 400;

type Tab = (typeof TABS)[number];

interface Built {
  language: string;
  tank: Tank;
  canvas: HTMLCanvasElement;
  caption: Slot;
  tabs: HTMLElement[];
  panels: HTMLElement[];
  contents: [Overview, Chat, Workshop];
}

export class AgentView extends ItemView {
  private built: Built | null = null;
  private tab: Tab = "tank";
  private seen = "";

  constructor(leaf: WorkspaceLeaf, private readonly agent: Agent) {
    super(leaf);
  }

  getViewType(): string {
    return VIEW;
  }

  getDisplayText(): string {
    return say("agent");
  }

  getIcon(): string {
    return "sprout";
  }

  async onOpen(): Promise<void> {
    this.registerInterval(window.setInterval(() => void this.poll(), POLL_MS));
    await this.agent.read();
    await this.refresh();
  }

  onClose(): Promise<void> {
    this.built?.contents[1].close();
    return Promise.resolve();
  }

  /** With no live signals, a note that arrives is the only sign that something has happened. */
  pulse(): void {
    this.built?.tank.pulse();
  }

  async refresh(): Promise<void> {
    const { body, state, asleep } = this.agent;
    const built = this.built?.language === language() ? this.built : this.build();
    const now = Date.now();
    const mood = asleep ? say(state.dormant ? "dormant" : "asleep") : named(state.word);
    built.tank.show({ body, feeling: feeling(state, now), asleep });
    built.canvas.setAttribute("aria-label", `${say("agent")}: ${mood}`);
    const warning = pulseWarning(state, now);
    const emotion = now - state.stirred < 15 * 60_000 && !asleep ? text(state.note, "agent_emotion") : "";
    const facts = [emotion, named(body.stage), warning ? "" : say("pulse", { time: span(now - state.pulse) })];
    built.caption.show({ mood, facts, warning, hints: [...body.hints, ...state.hints] }, (el, data) => {
      el.createDiv({ text: mood, cls: "vaultagent-word" });
      el.createDiv({ text: facts.filter(Boolean).join(" · "), cls: "vaultagent-remark" });
      if (warning) el.createDiv({ text: warning, cls: "vaultagent-warning", attr: { role: "alert" } });
      for (const hint of data.hints) el.createDiv({ text: hint, cls: "vaultagent-hint" });
    });
    await built.contents[TABS.indexOf(this.tab)]?.refresh();
  }

  private async poll(): Promise<void> {
    if (!this.built || this.contentEl.doc.hidden || !this.contentEl.isShown()) return;
    for (const name of await this.agent.live.poll()) this.built.tank.pulse(name);
    const seen = JSON.stringify(this.agent.live.signals);
    if (seen === this.seen) return;
    this.seen = seen;
    await this.refresh();
  }

  private build(): Built {
    const root = this.contentEl;
    if (this.built) this.removeChild(this.built.tank);
    this.built?.contents[1].close();
    root.empty();
    root.addClass("vaultagent");
    const stage = root.createDiv({ cls: "vaultagent-stage" });
    const canvas = stage.createEl("canvas", { attr: { role: "img" } });
    const caption = new Slot(stage.createDiv({ cls: "vaultagent-caption" }));
    const tools = root.createDiv({ cls: "vaultagent-tools" });
    for (const action of actionsOf(this.agent).filter((one) => !one.fits)) {
      button(tools, say(action.id), () => action.run(null), action.icon);
    }
    const list = root.createDiv({ cls: "vaultagent-tabs", attr: { role: "tablist" } });
    const tabs = TABS.map((tab) => button(list, say(tab), () => this.choose(tab)));
    list.addEventListener("keydown", ({ key }) => {
      const step = { ArrowRight: 1, ArrowLeft: 2 }[key];
      const at = (TABS.indexOf(this.tab) + (step ?? 0)) % TABS.length;
      if (step) for (const act of ["click", "focus"] as const) tabs[at]?.[act]();
    });
    const panel = (tab: Tab) => root.createDiv({ cls: `vaultagent-panel vaultagent-${tab}`, attr: { role: "tabpanel" } });
    const [tank, chat, workshop] = [panel("tank"), panel("chat"), panel("workshop")];
    this.built = {
      language: language(),
      tank: this.addChild(new Tank(canvas)),
      canvas,
      caption,
      tabs,
      panels: [tank, chat, workshop],
      contents: [new Overview(tank, this.agent), new Chat(chat, this.agent), new Workshop(workshop, this.agent)],
    };
    this.mark(this.built);
    return this.built;
  }

  private async choose(tab: Tab): Promise<void> {
    this.tab = tab;
    if (this.built) this.mark(this.built);
    await this.refresh();
  }

  private mark({ tabs, panels }: Built): void {
    this.contentEl.toggleClass("is-compact", this.tab !== "tank");
    TABS.forEach((tab, at) => {
      const chosen = tab === this.tab;
      tabs[at]?.setAttrs({ role: "tab", "aria-selected": String(chosen), tabindex: chosen ? 0 : -1 });
      panels[at]?.toggleClass("vaultagent-hidden", !chosen);
    });
  }
}
