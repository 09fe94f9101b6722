// node test/pictures.mjs FOLDER: screenshots of each mood and tab, and the plugin's figures.
import { readFileSync } from "node:fs";
import { pause, Rig, until } from "./rig.mjs";

const { moods } = JSON.parse(readFileSync("../vaultagent/core/anatomy.json"));
const [folder, rig] = [process.argv[2], new Rig()];
const middle = (values) => values.sort((a, b) => a - b)[values.length >> 1];

async function sheet(name, pictures, columns, width) {
  const page = await rig.browser.newPage({ viewport: { width: columns * width, height: 100 }, deviceScaleFactor: 1.5 });
  const images = pictures.map((png) => `<img style="width:${width}px;float:left" src="data:image/png;base64,${png.toString("base64")}">`);
  await page.setContent(`<body style="margin:0">${images.join("")}`);
  await page.screenshot({ path: `${folder}/${name}.png`, fullPage: true });
}

async function feel(word) {
  const [mood_pleasure, mood_arousal, mood_dominance] = moods[word];
  rig.write("Agent/State.md", rig.read("Agent/State.md").replace(/%% exact.*/, ""));
  rig.set("Agent/State.md", { mood_pleasure, mood_arousal, mood_dominance, agent_emotion: '""' });
  const began = performance.now();
  await until(async () => (await rig.page.locator(".vaultagent-word").textContent()) === word);
  return performance.now() - began;
}

async function ask(command, words) {
  await rig.page.evaluate((id) => shell.commands[id].checkCallback(false), command);
  await rig.page.getByRole("dialog").getByRole("textbox").fill(words);
  await rig.page.keyboard.press("Enter");
  await rig.page.getByRole("dialog").waitFor({ state: "detached" });
}

await rig.start();
try {
  await rig.run();
  await rig.open();
  const waits = [];
  for (const word of ["worms", "mulch", "beds", "clay", "rain"]) {
    const began = performance.now();
    await ask("seed", `what soil does with ${word}`);
    await until(() => rig.textIn("Agent/Seeds").includes(word));
    waits.push(performance.now() - began);
    await pause(500);
  }
  for (const page of ["primer", "and-water", "gone"]) await ask("capture", `${rig.base}/${page}`);
  await until(() => rig.read("Library/Soil primer.md"));
  await rig.page.getByRole("tab", { name: "Chat" }).click();
  for (const words of ["Remind me tomorrow at 9 to turn the compost", "Remember that the north bed is clay", "/seed why clay cracks"]) {
    await rig.page.getByRole("textbox").fill(words);
    await rig.page.keyboard.press("Enter");
    await pause(1000);
  }
  rig.set("Agent/State.md", { need_understanding: 2, need_care: 2.4 });
  for (let beat = 0; beat < 3; beat++) rig.command("beat");
  const tabs = [];
  for (const [colorScheme, width] of [["light", 320], ["dark", 390]]) {
    await rig.open({ colorScheme, viewport: { width, height: Math.round(2.3 * width) }, deviceScaleFactor: 2 });
    if (colorScheme === "dark") for (const path of Object.keys(rig.listing("Agent/Queue"))) rig.disk("remove", path);
    await feel(colorScheme === "light" ? "cheerful" : "curious");
    for (const name of ["Tank", "Chat", "Workshop"]) {
      await rig.page.getByRole("tab", { name }).click();
      await pause(1500);
      tabs.push(await rig.page.screenshot());
    }
  }
  await rig.page.getByRole("tab", { name: "Tank" }).click();
  await rig.page.evaluate(() => (drawn.milliseconds = []));
  await pause(10_000);
  const frames = await rig.page.evaluate(() => drawn.milliseconds);
  const bare = await rig.page.evaluate(() => {
    const pen = document.createElement("canvas").getContext("2d");
    const began = performance.now();
    for (let at = 0; at < 300; at++) pen.reset(), pen.arc(100, 70, 60, 0, 7), pen.fill();
    return (performance.now() - began) / 300;
  });
  await rig.halt();
  const [faces, edits] = [[], []];
  for (const [at, word] of Object.keys(moods).entries()) {
    if (at % 5 === 0) await rig.open({ colorScheme: at ? "dark" : "light", reducedMotion: "reduce", deviceScaleFactor: 2 });
    edits.push(await feel(word));
    await pause(200);
    faces.push(await rig.page.locator(".vaultagent-stage").screenshot());
  }
  await sheet("moods", faces, 5, 240);
  await sheet("tabs", tabs, 6, 260);
  await sheet("plugin", [tabs[0], tabs[1], tabs[5]], 3, 280);
  console.log(`bundle: ${(readFileSync("main.js").length / 1000).toFixed(0)} KB`);
  console.log(`script in a frame: ${middle(frames).toFixed(1)} ms; 99% within ${frames[Math.floor(0.99 * frames.length)].toFixed(1)} ms, of ${frames.length}`);
  console.log(`baseline, a frame of one circle: ${bare.toFixed(3)} ms`);
  console.log(`an edit to its showing: ${middle(edits).toFixed(0)} ms; worst ${Math.max(...edits).toFixed(0)} ms`);
  console.log(`a command to the agent's note: ${middle(waits).toFixed(0)} ms; worst ${Math.max(...waits).toFixed(0)} ms`);
} finally {
  await rig.stop();
}
