// Reading the vault. Only a note that has changed is read again.
import { getFrontMatterInfo, parseYaml, TFile, type Vault } from "obsidian";

export interface Note {
  path: string;
  name: string;
  body: string;
  values: Record<string, unknown>;
  broken: boolean;
}

export class Notes {
  private readonly known = new Map<string, Note>();

  constructor(readonly vault: Vault) {}

  forget(path: string): void {
    this.known.delete(path);
  }

  async one(path: string): Promise<Note | null> {
    const file = this.vault.getFileByPath(path);
    if (!file) return null;
    let note = this.known.get(path);
    if (!note) {
      const text = await this.vault.cachedRead(file).catch(() => null);
      if (text === null) return null;
      this.known.set(path, (note = parsed(file, text)));
    }
    return note;
  }

  /** In the order of their names, and only the `last` so many. */
  async within(folder: string, last = 200): Promise<Note[]> {
    const children = this.vault.getFolderByPath(folder)?.children ?? [];
    const files = children.filter((child) => child instanceof TFile && child.extension === "md");
    const paths = files.map((file) => file.path).filter((path) => !/conflict/i.test(path));
    const notes = await Promise.all(paths.sort().slice(-last).map((path) => this.one(path)));
    return notes.filter((note) => note !== null);
  }
}

export function text(note: Note | null, key: string): string {
  const value = note?.values[key];
  const simple = typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  return simple ? String(value).trim() : "";
}

/** NaN if it is missing or is no number. A decimal comma is read too. */
export function number(note: Note | null, key: string): number {
  const typed = text(note, key).replace(",", ".");
  return typed && Number.isFinite(Number(typed)) ? Number(typed) : NaN;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

export function or(value: number, otherwise: number): number {
  return Number.isNaN(value) ? otherwise : value;
}

function parsed(file: TFile, raw: string): Note {
  const whole = raw.replace(/^\uFEFF/, "").replace(/\r\n/g, "\n");
  const { frontmatter, contentStart } = getFrontMatterInfo(whole);
  const note = { path: file.path, name: file.basename, body: whole.slice(contentStart) };
  try {
    const values: unknown = parseYaml(frontmatter);
    const usable = values !== null && typeof values === "object";
    return { ...note, values: usable ? { ...values } : {}, broken: false };
  } catch {
    return { ...note, values: {}, broken: true };
  }
}
