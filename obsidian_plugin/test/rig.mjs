// The built plugin in Chromium, over a real vault with the real agent running.
import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buildSync } from "esbuild";
import { chromium } from "playwright-core";

const COMMAND = process.env.AGENT_COMMAND ?? "../.venv/bin/vaultagent";
const CHROMIUM = process.env.CHROMIUM ?? "/usr/bin/chromium";
const SENTENCES = [
  "Healthy soil holds water like a sponge and feeds roots through the dry weeks of summer.",
  "Earthworms open tunnels that let air and rain reach deep into the soil below the bed.",
  "A layer of mulch keeps the soil cool, slows weeds and breaks down into food for worms.",
  "Compost improves both heavy clay and loose sand, so it is the safest thing to add to soil.",
];

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/** The deadline only stops a hang. */
export async function until(condition) {
  for (const end = Date.now() + 60_000; Date.now() < end; await pause(25)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`it never happened: ${condition}`);
}

export class Rig {
  folder = fs.mkdtempSync(join(tmpdir(), "vaultagent-"));
  root = join(this.folder, "vault");
  faults = [];
  env = {
    ...process.env,
    VAULTAGENT_HOME: join(this.folder, "home"),
    VAULTAGENT_ALLOW_HOSTS: "127.0.0.1",
    VAULTAGENT_EMBEDDING_MODEL: "none",
    VAULTAGENT_RERANKER_MODEL: "none",
  };

  async start(...flags) {
    this.command("init");
    this.site = createServer((request, response) => {
      const host = request.url === "/host";
      const article = `<title>Soil ${request.url.slice(1)}</title><article><p>${SENTENCES.join("</p><p>")}</p></article>`;
      response.writeHead(request.url === "/gone" ? 404 : 200, { "Content-Type": "text/html" });
      response.end(host ? fs.readFileSync("test/host/page.html") : article);
    });
    await new Promise((done) => this.site.listen(0, "127.0.0.1", done));
    this.base = `http://127.0.0.1:${this.site.address().port}`;
    const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", ...flags];
    this.browser = await chromium.launch({ executablePath: CHROMIUM, args });
  }

  command(...words) {
    return execFileSync(COMMAND, [...words, "--vault", this.root], { env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  async run(more = {}) {
    this.agent = spawn(COMMAND, ["run", "--vault", this.root], { env: { ...this.env, ...more } });
    await new Promise((done) => this.agent.stderr.on("data", (line) => /Ctrl\+C/.test(line) && done()));
  }

  async halt() {
    if (this.agent?.kill()) await new Promise((done) => this.agent.on("exit", done));
    this.agent = null;
  }

  /** The plugin is loaded from where `init` put it. */
  async open(options = {}) {
    await this.close();
    const page = await this.browser.newPage({ viewport: { width: 320, height: 760 }, ...options });
    const installed = (name) => this.read(`.obsidian/plugins/vaultagent/${name}`);
    const icons = [...installed("main.js").matchAll(/"([a-z][a-z\d-]+)"/g)].map(([, name]) => [name, `node_modules/lucide-static/icons/${name}.svg`]);
    await page.exposeFunction("disk", (...call) => this.disk(...call));
    await page.goto(`${this.base}/host`);
    page.on("pageerror", (error) => this.faults.push(error.stack));
    page.on("request", (request) => request.url().endsWith(".ico") || this.faults.push(request.url()));
    const found = icons.filter(([, file]) => fs.existsSync(file)).map(([name, file]) => [name, fs.readFileSync(file, "utf8")]);
    await page.evaluate((all) => (window.ICONS = all), Object.fromEntries(found));
    await page.addScriptTag({ content: buildSync({ entryPoints: ["test/host/index.ts"], bundle: true, write: false }).outputFiles[0].text });
    await page.addStyleTag({ content: installed("styles.css") });
    await page.evaluate(spy);
    await page.evaluate((bundle) => enable(bundle), installed("main.js"));
    await page.waitForFunction(() => shell.commands.canvas && document.querySelector(".vaultagent-word"));
    this.scanning = setInterval(() => page.evaluate(() => scan()).catch(() => {}), 100);
    return (this.page = page);
  }

  async close() {
    clearInterval(this.scanning);
    await this.page?.close();
  }

  async stop() {
    await Promise.all([this.close(), this.halt()]);
    await this.browser?.close();
    this.site?.close();
    fs.rmSync(this.folder, { recursive: true });
  }

  read(path) {
    return fs.existsSync(join(this.root, path)) ? fs.readFileSync(join(this.root, path), "utf8") : "";
  }

  textIn(folder) {
    return Object.keys(this.listing(folder)).map((path) => this.read(path)).join("\n");
  }

  write(path, text) {
    fs.mkdirSync(dirname(join(this.root, path)), { recursive: true });
    fs.writeFileSync(join(this.root, path), text);
  }

  set(path, values) {
    const lines = Object.entries(values).map(([key, value]) => `${key}: ${value}\n`);
    const old = new RegExp(`^(${Object.keys(values).join("|")}):.*\n`, "gm");
    this.write(path, this.read(path).replace(old, "").replace("---\n", `---\n${lines.join("")}`));
  }

  listing(folder) {
    const there = fs.existsSync(join(this.root, folder));
    const entries = there ? fs.readdirSync(join(this.root, folder), { withFileTypes: true }) : [];
    const found = entries.filter(({ name }) => !name.startsWith(".")).map((entry) => {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      const status = fs.statSync(join(this.root, path), { throwIfNoEntry: false });
      return entry.isDirectory() ? this.listing(path) : status && { [path]: `${status.mtimeMs} ${status.size}` };
    });
    return Object.assign({}, ...found);
  }

  disk(operation, path, content) {
    const file = join(this.root, path);
    return {
      list: () => JSON.stringify(this.listing("")),
      exists: () => fs.existsSync(file),
      read: () => fs.readFileSync(file, "utf8"),
      write: () => fs.writeFileSync(file, content),
      create: () => fs.writeFileSync(file, Buffer.from(content), { flag: "wx" }),
      mkdir: () => void fs.mkdirSync(file, { recursive: true }),
      remove: () => fs.rmSync(file),
    }[operation]();
  }
}

/** In the page: notes what the canvas is told to draw, and the script's time in each frame. */
function spy() {
  const drawn = (window.drawn = { frames: 0, words: new Set(), areas: [], milliseconds: [] });
  const pen = CanvasRenderingContext2D.prototype;
  const { clearRect, fillText, scale } = pen;
  const request = window.requestAnimationFrame;
  let scalings = 0;
  pen.clearRect = function (...box) {
    [drawn.frames, scalings] = [drawn.frames + 1, 0];
    clearRect.apply(this, box);
  };
  pen.scale = function (x, y) {
    if (++scalings === 2) drawn.areas.push(x * y); // the aura's comes first, and then the body's
    scale.call(this, x, y);
  };
  pen.fillText = function (text, x, y) {
    drawn.words.add(text);
    fillText.call(this, text, x, y);
  };
  window.requestAnimationFrame = (frame) =>
    request((now) => {
      const [began, before] = [performance.now(), drawn.frames];
      frame(now);
      if (drawn.frames > before) drawn.milliseconds.push(performance.now() - began);
    });
}
