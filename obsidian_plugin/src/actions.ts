// What the owner can ask for, from the command palette or from the view's buttons.
import { Notice, type TFile } from "obsidian";
import type { Agent } from "./agent";
import { Ask, type Question } from "./ask";
import { pulseWarning } from "./state";
import { type Key, say } from "./words";

export interface Action {
  id: Key;
  icon: string;
  /** For one that acts on the open note, whether it can. */
  fits?: (file: TFile) => boolean;
  run: (file: TFile | null) => void;
}

export function actionsOf(agent: Agent): Action[] {
  async function send(words: string, about = ""): Promise<boolean> {
    const saved = await agent.attempt(agent.requests.send(words, about));
    if (saved) new Notice(say(pulseWarning(agent.state, Date.now()) ? "savedForLater" : "sent"));
    return saved;
  }
  const ask = (question: Question) => new Ask(agent.app, question).open();
  const asking = (id: Key, icon: string, command: string): Action => ({
    id,
    icon,
    run: () => ask({ title: say(id), submit: (words) => send(`${command} ${words}`) }),
  });
  const objection = (words: string) => (/https?:\/\/\S|www\.\S/i.test(words) ? "" : say("noLink"));
  return [
    { id: "capture", icon: "link", run: () => ask({ title: say("capture"), objection, submit: send }) },
    asking("task", "list-checks", "/task"),
    asking("seed", "sprout", "/seed"),
    asking("remember", "bookmark", "/remember"),
    { id: "beat", icon: "heart-pulse", run: () => void send("/beat") },
    { id: "sleep", icon: "moon", run: () => void send("/sleep") },
    {
      id: "sendNote",
      icon: "send",
      fits: (file) => file.extension === "md",
      run: (file) => ask({ title: file?.basename ?? "", first: say("aboutNote"), submit: (words) => send(words, file?.path) }),
    },
    {
      id: "canvas",
      icon: "layout-dashboard",
      fits: (file) => file.extension === "md" && file.path.startsWith(`${agent.library}/`),
      run: (file) => void send("/canvas", file?.path),
    },
  ];
}
