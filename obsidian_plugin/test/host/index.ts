// A thin stand-in for Obsidian. Each class is checked against the part of the real typings it has.
import type * as api from "obsidian";
import "./dom";
import * as files from "./vault";

declare const ICONS: Record<string, string>;

const vault = new files.Vault();
const [sidebar, statusBar] = ["#sidebar", "#status"].map((id) => document.querySelector(id)) as [HTMLElement, HTMLElement];
const shell = { commands: {} as Record<string, api.Command>, notices: [] as string[], opened: [] as string[], active: "" };
const leaves: api.WorkspaceLeaf[] = [];
const makers: Record<string, api.ViewCreator> = {};

type Lifecycle = "addChild" | "load" | "onload" | "register" | "registerEvent" | "registerInterval" | "removeChild" | "unload";

class Component implements Pick<api.Component, Lifecycle> {
  private cleanups: (() => unknown)[] = [];

  onload(): void {}

  load(): void {
    this.onload();
  }

  unload(): void {
    this.cleanups.splice(0).forEach((cleanup) => cleanup());
  }

  register(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  registerEvent(reference: api.EventRef): void {
    this.register(reference as () => unknown);
  }

  registerInterval(id: number): number {
    this.register(() => clearInterval(id));
    return id;
  }

  registerDomEvent(target: EventTarget, name: string, listener: EventListener): void {
    target.addEventListener(name, listener);
    this.register(() => target.removeEventListener(name, listener));
  }

  addChild<T extends api.Component>(child: T): T {
    child.load();
    this.register(() => child.unload());
    return child;
  }

  removeChild<T extends api.Component>(child: T): T {
    child.unload();
    return child;
  }
}

class Plugin extends Component implements Pick<api.Plugin, "addCommand" | "addRibbonIcon" | "addStatusBarItem" | "registerView"> {
  constructor(readonly app: api.App) {
    super();
  }

  addCommand(command: api.Command): api.Command {
    return (shell.commands[command.id] = command);
  }

  addRibbonIcon(): HTMLElement {
    return document.createElement("div");
  }

  addStatusBarItem(): HTMLElement {
    return statusBar.createDiv();
  }

  registerView(type: string, make: api.ViewCreator): void {
    makers[type] = make;
  }
}

class ItemView extends Component implements Pick<api.ItemView, "contentEl"> {
  readonly contentEl = sidebar.createDiv("view-content");
}

class Modal implements Pick<api.Modal, "close" | "contentEl" | "onClose" | "onOpen" | "open" | "setTitle"> {
  private readonly frame = document.body.createDiv({ cls: "modal", attr: { role: "dialog" } });
  private readonly title = this.frame.createEl("h3");
  readonly contentEl = this.frame.createDiv();

  onOpen(): void {}

  onClose(): void {}

  open(): void {
    this.onOpen();
  }

  close(): void {
    this.onClose();
    this.frame.remove();
  }

  setTitle(title: string): api.Modal {
    this.title.setText(title);
    return this as unknown as api.Modal;
  }
}

type Used = "ensureSideLeaf" | "getActiveFile" | "getLeavesOfType" | "onLayoutReady" | "openLinkText";

const workspace: Pick<api.Workspace, Used> & { on(): api.EventRef } = {
  on: () => () => undefined,
  onLayoutReady: (start) => void start(),
  getActiveFile: () => vault.getFileByPath(shell.active),
  getLeavesOfType: () => leaves,
  openLinkText: async (link) => void shell.opened.push(link),
  async ensureSideLeaf(type) {
    if (leaves[0]) return leaves[0];
    const leaf = {} as api.WorkspaceLeaf;
    const view = (leaf.view = makers[type]!(leaf)) as api.View & { onOpen(): Promise<void> };
    leaves.push(leaf);
    view.load();
    await view.onOpen();
    return leaf;
  },
};

const functions: Pick<typeof api, "getLanguage" | "setIcon"> = {
  getLanguage: () => "en",
  setIcon(parent, name) {
    parent.append(new DOMParser().parseFromString(ICONS[name]!, "text/html").querySelector("svg")!);
  },
};

/** Calls once, a while after the first of a burst. */
function debounce(call: () => void, milliseconds: number): () => void {
  let timer = 0;
  const fire = () => {
    timer = 0;
    call();
  };
  return () => void (timer ||= setTimeout(fire, milliseconds));
}

class Notice {
  constructor(text: string) {
    shell.notices.push(text);
  }
}

/** As Obsidian does: run the bundle, with nothing to require but the API. */
async function enable(bundle: string): Promise<void> {
  const obsidian = { ...files, ...functions, Component, ItemView, Modal, Notice, Plugin, debounce };
  const module = { exports: {} as { default: new (app: unknown) => api.Plugin } };
  new Function("module", "require", bundle)(module, (name: string) => ({ obsidian })[name as "obsidian"]);
  await vault.scan();
  const plugin = new module.exports.default({ vault, workspace, fileManager: files.fileManagerOf(vault) });
  plugin.load();
  plugin.onUserEnable();
}

Object.assign(window, { shell, enable, scan: () => vault.scan() });
