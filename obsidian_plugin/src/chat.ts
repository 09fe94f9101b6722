// The conversation, read from its notes and added to by writing one.
import type { Agent } from "./agent";
import { bare, button, prose, remark, Slot } from "./parts";
import { conversation, type Line } from "./records";
import { language, say } from "./words";

export class Chat {
  private readonly lines: Slot;
  private readonly input: HTMLTextAreaElement;
  private readonly microphone: HTMLButtonElement;
  private recorder: MediaRecorder | null = null;

  constructor(parent: HTMLElement, private readonly agent: Agent) {
    this.lines = new Slot(parent.createDiv({ cls: "vaultagent-lines", attr: { role: "log", tabindex: 0 } }));
    const row = parent.createDiv({ cls: "vaultagent-row vaultagent-compose" });
    this.input = row.createEl("textarea", { attr: { rows: 2, placeholder: say("write"), "aria-label": say("write") } });
    this.input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      void this.send();
    });
    this.microphone = button(row, say("dictate"), () => this.agent.attempt(this.record()), "mic");
    button(row, say("send"), () => this.send(), "send");
  }

  async refresh(): Promise<void> {
    const { el } = this.lines;
    const [top, atEnd] = [el.scrollTop, el.scrollHeight - el.scrollTop - el.clientHeight < 40];
    const changed = this.lines.show(await conversation(this.agent.notes, 60), (_, lines) => {
      lines.forEach((line) => this.line(el, line));
      if (!lines.length) remark(el, say("noChat"));
    });
    if (changed) el.scrollTop = atEnd ? el.scrollHeight : top;
  }

  /** A recording that is under way is saved, and the microphone let go. */
  close(): void {
    this.recorder?.stop();
  }

  private line(el: HTMLElement, line: Line): void {
    const bubble = el.createDiv({ cls: `vaultagent-line ${line.own ? "is-own" : "is-agent"}` });
    prose(bubble.createDiv(), line.text, (target) => this.agent.open(target));
    const foot = bubble.createDiv({ text: line.pending ? say("pending") : line.time, cls: "vaultagent-foot" });
    if (!line.own && "speechSynthesis" in el.win) button(foot, say("aloud"), () => aloud(el.win, line.text), "volume-2");
  }

  private async send(): Promise<void> {
    const words = this.input.value;
    if (!words.trim()) return;
    this.input.value = "";
    if (!(await this.agent.attempt(this.agent.requests.send(words)))) this.input.value = words;
    this.lines.el.scrollTop = this.lines.el.scrollHeight;
  }

  private async record(): Promise<void> {
    if (this.recorder) return this.recorder.stop();
    const stream = await this.input.win.navigator.mediaDevices.getUserMedia({ audio: true });
    const recorder = (this.recorder = new MediaRecorder(stream));
    recorder.addEventListener("dataavailable", ({ data }) => {
      stream.getTracks().forEach((track) => track.stop());
      this.recorder = null;
      this.microphone.setAttribute("aria-pressed", "false");
      if (data.size) void this.agent.attempt(this.agent.requests.dictate(this.agent.inbox, data));
    });
    recorder.start();
    this.microphone.setAttribute("aria-pressed", "true");
  }
}

/** A second press stops it. A voice on this device is preferred, since others send the text away. */
function aloud({ speechSynthesis }: Window, markdown: string): void {
  if (speechSynthesis.speaking) return speechSynthesis.cancel();
  const speech = new SpeechSynthesisUtterance(bare(markdown));
  speech.lang = language();
  speech.voice = speechSynthesis.getVoices().find((one) => one.localService && one.lang.startsWith(speech.lang)) ?? null;
  speechSynthesis.speak(speech);
}
