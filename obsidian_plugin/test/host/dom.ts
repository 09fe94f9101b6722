// The helpers that Obsidian adds to the DOM, as far as the plugin uses them.
import type {} from "obsidian";

type Info = DomElementInfo | string | undefined;

const nodes: Pick<Node, "appendText" | "createDiv" | "createEl" | "createSpan" | "empty"> & ThisType<Node> = {
  createEl<K extends keyof HTMLElementTagNameMap>(tag: K, info: Info): HTMLElementTagNameMap[K] {
    const { text, cls, attr, value } = typeof info === "string" ? ({ cls: info } as DomElementInfo) : (info ?? {});
    const made = this.appendChild(document.createElement(tag));
    if (text) made.append(text);
    if (cls) made.className = [cls].flat().join(" ");
    made.setAttrs({ ...attr, ...(value && { value }) });
    return made;
  },
  createDiv(info: Info) {
    return this.createEl("div", info);
  },
  createSpan(info: Info) {
    return this.createEl("span", info);
  },
  appendText(text) {
    this.appendChild(document.createTextNode(text));
  },
  empty() {
    this.textContent = "";
  },
};

type Helpers = "addClass" | "isShown" | "setAttrs" | "setCssProps" | "setText" | "toggleClass";

const elements: Pick<HTMLElement, Helpers> & ThisType<HTMLElement> = {
  addClass(...names) {
    this.classList.add(...names);
  },
  toggleClass(names, on) {
    for (const name of [names].flat()) this.classList.toggle(name, on);
  },
  setAttrs(values) {
    for (const [name, value] of Object.entries(values)) this.setAttribute(name, String(value));
  },
  setCssProps(values) {
    for (const [name, value] of Object.entries(values)) this.style.setProperty(name, value);
  },
  setText(text) {
    this.replaceChildren(text);
  },
  isShown() {
    return this.offsetParent !== null;
  },
};

Object.assign(Node.prototype, nodes, { win: window, doc: document });
Object.assign(HTMLElement.prototype, elements);
