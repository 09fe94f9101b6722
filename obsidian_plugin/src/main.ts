// The plugin only reads and writes files of the vault, so it works wherever the vault is synced.
import { debounce, Plugin, type TAbstractFile } from "obsidian";
import { actionsOf } from "./actions";
import { Agent } from "./agent";
import { MINUTE, pulseWarning, span } from "./state";
import { AgentView, VIEW } from "./view";
import { named, say } from "./words";

export default class VaultagentPlugin extends Plugin {
  private agent!: Agent;
  private status!: HTMLElement;

  onload(): void {
    this.agent = new Agent(this.app);
    this.registerView(VIEW, (leaf) => new AgentView(leaf, this.agent));
    this.status = this.addStatusBarItem();
    this.status.addClass("mod-clickable", "vaultagent-status");
    this.registerDomEvent(this.status, "click", () => void this.reveal());
    // Until then, every file of the vault is announced as new.
    this.app.workspace.onLayoutReady(() => void this.start());
  }

  onUserEnable(): void {
    void this.reveal();
  }

  private async start(): Promise<void> {
    const { vault, workspace } = this.app;
    const refresh = debounce(() => void this.refresh(), 100);
    const changed = ({ path }: TAbstractFile, old = path) => {
      for (const one of [path, old]) this.agent.notes.forget(one);
      if (path.startsWith("Agent") || old.startsWith("Agent")) refresh();
    };
    this.registerEvent(vault.on("modify", (file) => changed(file)));
    this.registerEvent(vault.on("delete", (file) => changed(file)));
    this.registerEvent(vault.on("rename", changed));
    this.registerEvent(
      vault.on("create", (file) => {
        changed(file);
        if (file.path.startsWith(`${this.agent.library}/`)) this.views().forEach((view) => view.pulse());
      }),
    );
    this.registerEvent(workspace.on("css-change", refresh));
    this.registerInterval(window.setInterval(refresh, MINUTE / 3));
    await this.refresh();
    this.addCommands();
  }

  /** Once the settings are read, so that the names are in the agent's language. */
  private addCommands(): void {
    this.addRibbonIcon("sprout", say("show"), () => void this.reveal());
    this.addCommand({ id: "show", name: say("show"), callback: () => void this.reveal() });
    for (const { id, icon, fits, run } of actionsOf(this.agent)) {
      const checkCallback = (checking: boolean) => {
        const file = this.app.workspace.getActiveFile();
        const possible = !fits || (file !== null && fits(file));
        if (possible && !checking) run(file);
        return possible;
      };
      this.addCommand({ id, icon, name: say(id), checkCallback });
    }
  }

  private async refresh(): Promise<void> {
    await this.agent.read();
    const { state, asleep } = this.agent;
    const warning = pulseWarning(state, Date.now());
    const since = Number.isNaN(state.pulse) ? "" : ` (${span(Date.now() - state.pulse)})`;
    const mood = asleep ? say(state.dormant ? "dormant" : "asleep") : named(state.word);
    this.status.setText(warning ? `⚠ ${say("stopped")}${since}` : `${say("agent")}: ${mood}`);
    this.status.setAttribute("aria-label", warning || say("show"));
    this.status.toggleClass("is-stale", Boolean(warning));
    await Promise.all(this.views().map((view) => view.refresh()));
  }

  private views(): AgentView[] {
    const views = this.app.workspace.getLeavesOfType(VIEW).map((leaf) => leaf.view);
    return views.filter((view) => view instanceof AgentView);
  }

  private async reveal(): Promise<void> {
    await this.app.workspace.ensureSideLeaf(VIEW, "right", { active: true, reveal: true });
  }
}
