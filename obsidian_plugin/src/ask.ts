// A dialog that asks for some words, and keeps them until they are saved.
import { type App, Modal } from "obsidian";
import { button } from "./parts";
import { say } from "./words";

export interface Question {
  title: string;
  first?: string;
  /** What is wrong with these words, if anything. */
  objection?: (words: string) => string;
  submit: (words: string) => Promise<boolean>;
}

export class Ask extends Modal {
  constructor(app: App, private readonly question: Question) {
    super(app);
  }

  onOpen(): void {
    const { title, first = "", objection, submit } = this.question;
    this.setTitle(title);
    const input = this.contentEl.createEl("textarea", { cls: "vaultagent-ask", attr: { rows: 3, "aria-label": title } });
    const fault = this.contentEl.createDiv({ cls: "vaultagent-warning", attr: { role: "alert" } });
    let sending = false;
    const send = async () => {
      fault.setText(objection?.(input.value) ?? "");
      if (sending || fault.textContent || !input.value.trim()) return;
      sending = true;
      if (await submit(input.value)) this.close();
      sending = false;
    };
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      void send();
    });
    button(this.contentEl.createDiv({ cls: "modal-button-container" }), say("send"), send).addClass("mod-cta");
    input.value = first;
    input.focus();
    input.select();
  }

  onClose(): void {
    this.contentEl.empty();
  }
}
