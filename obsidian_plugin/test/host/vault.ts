// Obsidian's vault over a real folder, which the test's process reads, writes and watches.
import type * as api from "obsidian";
import { parse, stringify } from "yaml";

declare function disk(operation: string, path: string, content?: string | number[]): Promise<string>;

type Listener = (file: api.TAbstractFile, old: string) => unknown;

export class TFolder implements Pick<api.TFolder, "path" | "children"> {
  constructor(readonly path: string, readonly children: api.TAbstractFile[]) {}
}

export class TFile implements Pick<api.TFile, "path" | "basename" | "extension"> {
  readonly basename: string;
  readonly extension: string;

  constructor(readonly path: string) {
    [, this.basename = "", this.extension = ""] = /([^/]*)\.([^./]*)$/.exec(path) ?? [];
  }
}

export const parseYaml: typeof api.parseYaml = (text) => parse(text);

export const getFrontMatterInfo: typeof api.getFrontMatterInfo = (content) => {
  const [whole = "", frontmatter = ""] = /^---\n([^]*?\n|)---(?:\n|$)/.exec(content) ?? [];
  return { exists: whole !== "", frontmatter, from: 4, to: 4 + frontmatter.length, contentStart: whole.length };
};

export const normalizePath: typeof api.normalizePath = (path) =>
  path.replace(/[\\/]+/g, "/").replace(/^\/|\/$/g, "").normalize();

type Used = "cachedRead" | "create" | "createBinary" | "createFolder" | "getFileByPath" | "getFolderByPath" | "process";

export class Vault implements Pick<api.Vault, Used> {
  readonly adapter: Pick<api.DataAdapter, "exists" | "read" | "write"> = {
    exists: async (path) => Boolean(await disk("exists", path)),
    read: (path) => disk("read", path),
    write: async (path, content) => void (await disk("write", path, content)),
  };
  private stamps: Record<string, string> = {};
  private readonly listeners: [string, Listener][] = [];

  on(name: string, listener: Listener): api.EventRef {
    const entry: [string, Listener] = [name, listener];
    this.listeners.push(entry);
    return () => this.listeners.splice(this.listeners.indexOf(entry), 1);
  }

  /** Announce what has changed. As in Obsidian, hidden files are not part of the vault. */
  async scan(): Promise<void> {
    const now = JSON.parse(await disk("list", "")) as Record<string, string>;
    const old = this.stamps;
    this.stamps = now;
    for (const path of Object.keys({ ...old, ...now }).filter((one) => old[one] !== now[one])) {
      const event = !old[path] ? "create" : now[path] ? "modify" : "delete";
      for (const [name, listener] of this.listeners) if (name === event) listener(file(path), path);
    }
  }

  getFileByPath(path: string): api.TFile | null {
    return this.stamps[path] ? file(path) : null;
  }

  getFolderByPath(path: string): api.TFolder | null {
    const inside = Object.keys(this.stamps).filter((one) => one.slice(0, one.lastIndexOf("/")) === path);
    return inside.length ? (new TFolder(path, inside.map(file)) as api.TFolder) : null;
  }

  cachedRead({ path }: api.TFile): Promise<string> {
    return disk("read", path);
  }

  async create(path: string, content: string | number[]): Promise<api.TFile> {
    await disk("create", path, content);
    await this.scan();
    return file(path);
  }

  createBinary(path: string, content: ArrayBuffer): Promise<api.TFile> {
    return this.create(path, [...new Uint8Array(content)]);
  }

  async createFolder(path: string): Promise<api.TFolder> {
    await disk("mkdir", path);
    return new TFolder(path, []) as api.TFolder;
  }

  async process({ path }: api.TFile, change: (content: string) => string): Promise<string> {
    const content = change(await disk("read", path));
    await disk("write", path, content);
    return content;
  }
}

export function fileManagerOf(vault: Vault): Pick<api.FileManager, "processFrontMatter" | "trashFile"> {
  return {
    trashFile: async ({ path }) => void (await disk("remove", path)),
    async processFrontMatter(target, change) {
      await vault.process(target, (content) => {
        const { frontmatter, contentStart } = getFrontMatterInfo(content);
        const values = parse(frontmatter) ?? {};
        change(values);
        return `---\n${stringify(values)}---\n${content.slice(contentStart)}`;
      });
    },
  };
}

function file(path: string): api.TFile {
  return new TFile(path) as api.TFile;
}
