// Draw a canvas as a PNG with json-canvas-viewer in Chromium, and list the cards whose text is cut off.
//
//   npm install --no-save json-canvas-viewer playwright-core esbuild
//   node tools/render_canvas.mjs VAULT "Library/Talk.canvas" out.png [WIDTH]
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { chromium } from "playwright-core";

const [vault, path, target, pixels = "1800"] = process.argv.slice(2);
const canvas = JSON.parse(readFileSync(join(vault, path), "utf8"));
const attachments = {};
for (const node of canvas.nodes) {
  if (node.type === "file") {
    attachments[node.file.split("/").pop()] = `http://localhost/${encodeURI(node.file)}`;
  }
  // The viewer knows no wikilinks, so they are given to it as ordinary links.
  node.text &&= node.text.replace(/(?<!\\)\[\[(?:[^\]|]*\|)?([^\]]*)\]\]/g, "[$1](#)");
}

const extent = (at, size) => Math.max(...canvas.nodes.map((node) => node[at] + node[size])) + 200;
const width = Number(pixels);
const height = Math.round((width * extent("y", "height")) / extent("x", "width"));
const viewer = buildSync({
  stdin: { contents: 'export * from "json-canvas-viewer"', resolveDir: process.cwd() },
  bundle: true,
  globalName: "viewer",
  write: false,
}).outputFiles[0].text;

const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width, height } });
await page.route("**", (route) =>
  route.fulfill({ path: join(vault, decodeURI(new URL(route.request().url()).pathname)) }),
);
await page.setContent('<body style="margin:0;font-family:sans-serif"><div style="height:100vh">');
await page.addScriptTag({ content: viewer });
await page.evaluate((options) => {
  const { JSONCanvasViewer, parser } = window.viewer;
  new JSONCanvasViewer({ container: document.querySelector("div"), parser, ...options });
}, { canvas, attachments });
await page.waitForTimeout(1500);
await page.screenshot({ path: target });
const cut = await page.$$eval(".JCV-parsed-content-wrapper", (cards) =>
  cards
    .filter((card) => card.scrollHeight > card.closest(".JCV-overlay-container").clientHeight + 1)
    .map((card) => card.innerText.slice(0, 60)),
);
cut.forEach((text) => console.log(`cut off: ${text}`));
await browser.close();
