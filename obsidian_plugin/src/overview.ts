// What stands under the tank: the diet, and the machine that the agent lives on.
import type { Agent } from "./agent";
import { bare, gauge, remark, Slot } from "./parts";
import { diet } from "./records";
import { say } from "./words";

export class Overview {
  private readonly diet: Slot;
  private readonly host: Slot;

  constructor(parent: HTMLElement, private readonly agent: Agent) {
    parent.createDiv({ text: say("diet"), cls: "vaultagent-heading" });
    this.diet = new Slot(parent.createDiv());
    parent.createDiv({ text: say("machine"), cls: "vaultagent-heading" });
    this.host = new Slot(parent.createDiv());
  }

  async refresh(): Promise<void> {
    this.diet.show((await diet(this.agent.notes)).slice(0, 6), (el, topics) => {
      const most = Math.max(...topics.map(([, count]) => count));
      for (const [topic, count] of topics) gauge(el, { label: bare(topic), shown: String(count), to: count / most });
      if (!topics.length) remark(el, say("noDiet"));
    });
    this.host.show(this.agent.live.signals?.host, (el, host) => {
      for (const part of ["cpu", "memory", "gpu"] as const) {
        const used = host?.[part];
        if (typeof used === "number") gauge(el, { label: say(part), shown: `${Math.round(used)}%`, to: used / 100 });
      }
      if (!host) remark(el, say("noHost"));
    });
  }
}
