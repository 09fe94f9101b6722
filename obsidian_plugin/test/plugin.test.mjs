import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { pause, Rig, until } from "./rig.mjs";

const rig = new Rig();
const shown = (selector) => rig.page.locator(selector).innerText();
const shows = (selector, text) => until(async () => (await shown(selector)).includes(text));
const drawn = (part) => rig.page.evaluate((name) => (drawn[name] instanceof Set ? [...drawn[name]] : drawn[name]), part);
const picture = () => rig.page.evaluate(() => document.querySelector("canvas").toDataURL());
const tab = (name) => rig.page.getByRole("tab", { name }).click();

async function command(id, words, active = "") {
  const ran = await rig.page.evaluate(([name, path]) => Object.assign(shell, { active: path }).commands[name].checkCallback(false), [id, active]);
  if (words) await answer(words);
  if (words) await rig.page.getByRole("dialog").waitFor({ state: "detached" });
  return ran;
}

async function answer(words) {
  await rig.page.getByRole("dialog").getByRole("textbox").fill(words);
  await rig.page.keyboard.press("Enter");
}

before(() => rig.start(`--use-file-for-fake-audio-capture=${process.env.SPEECH_FILE}`));
after(() => rig.stop());
afterEach(() => assert.deepEqual(rig.faults, []));

test("with no agent it warns, and what is sent waits", async () => {
  await rig.open();
  assert.match(await shown("#status"), /no pulse/);
  await command("remember", "the shed key is <% under %> the pot: *4417# or 12*34 or `[[1, 2]]`");
  await until(() => rig.page.evaluate(() => shell.notices.some((text) => text.includes("when it runs"))));
  await rig.run();
  await until(() => rig.textIn("Agent/Memory/Episodes").includes("shed key is < % under"));
  await shows("#status", "Agent: ");
});

test("a captured link becomes a note, and the creature pulses", async () => {
  await shows(".vaultagent-tank", "CPU");
  await rig.page.getByRole("button", { name: "Capture a link" }).click();
  await answer("not a link");
  await shows(".modal", "no link");
  await rig.page.evaluate(() => (drawn.areas = []));
  await answer(`${rig.base}/primer for the garden`);
  await until(() => rig.read("Library/Soil primer.md").includes("for the garden"));
  await until(async () => (await drawn("words")).includes("library"));
  await until(async () => ((areas) => Math.max(...areas) > 1.15 * Math.min(...areas))(await drawn("areas")));
  await shows(".vaultagent-tank", "Soil");
});

test("each command reaches the agent", async () => {
  assert.equal(await command("canvas", "", "Agent/Home.md"), false);
  await command("canvas", "", "Library/Soil primer.md");
  await until(() => rig.read("Library/Soil primer.canvas"));
  await command("task", "remind me in 2 hours to stir");
  await until(() => rig.textIn("Agent/Tasks").includes("agent_status: done"));
  await command("seed", "healthy soil");
  await until(() => rig.read("Agent/Seeds/healthy soil.md"));
  await command("beat");
  await until(() => /Tended|Studied/.test(rig.textIn("Agent/Log")));
  rig.write("Plans.md", "The quince needs pruning in February.");
  await until(() => command("sendNote", "", "Plans.md"));
  await answer("When is the pruning?");
  await rig.page.getByRole("dialog").waitFor({ state: "detached" });
  await until(() => rig.textIn("Agent/Conversations").includes("in February"));
  await command("sleep");
  await shows(".vaultagent-word", "sleep");
  await until(async () => (await drawn("words")).includes("z"));
});

test("the chat answers by keyboard, reads aloud, and never makes HTML of a note", async () => {
  await rig.page.getByRole("tab", { name: "Tank" }).focus();
  await rig.page.keyboard.press("ArrowRight");
  await rig.page.getByRole("textbox").fill('What holds water? <img src="/x" onerror="throw 1">');
  await rig.page.keyboard.press("Enter");
  await shows(".vaultagent-lines", "like a sponge");
  assert.match(await shown(".vaultagent-lines"), /<img src/);
  assert.equal(await rig.page.locator(".vaultagent img").count(), 0);
  await rig.page.evaluate(() => (speechSynthesis.speak = ({ text }) => shell.notices.push(text)));
  await rig.page.getByRole("button", { name: "Read aloud" }).last().click();
  await rig.page.getByRole("link", { name: "Soil primer" }).last().click();
  const { notices, opened } = await rig.page.evaluate(() => ({ notices: shell.notices, opened: shell.opened }));
  assert.match(notices.at(-1), /like a sponge/);
  assert.match(opened.join(), /^Library\/Soil primer#\^\w+$/);
  assert.doesNotMatch(rig.textIn("Agent/Outbox"), /sponge/);
});

test("dictation is heard by the agent", { skip: !process.env.SPEECH_FILE }, async () => {
  const microphone = rig.page.getByRole("button", { name: /Dictate/ });
  await microphone.click();
  await until(async () => (await microphone.getAttribute("aria-pressed")) === "true");
  await pause(6000);
  await microphone.click();
  await until(() => /\(inbox\):.*ompost/.test(rig.textIn("Agent/Conversations")));
});

test("the workshop shows the inner life, and approves, retries and switches the model", async () => {
  const call = JSON.stringify({ tool: "edit_note", note: "Plans", new: "- [x] Buy shears. *4417# ==soon==" });
  rig.write("Agent/Proposals/Edit a note 1.md", `---\nagent_status: open\n---\n- [ ] Approve\n\nWhy.\n\n\`\`\`json\n${call}\n\`\`\`\n`);
  await command("capture", `${rig.base}/gone`);
  await tab("Workshop");
  await shows(".vaultagent-proposals", "At the end of Plans:");
  assert.equal(await rig.page.locator(".vaultagent-difference .is-added").textContent(), "+ - [x] Buy shears. *4417# ==soon==");
  assert.equal(await rig.page.locator(".vaultagent-proposals").getByRole("link", { name: "Plans" }).count(), 1);
  await rig.page.getByRole("button", { name: "Approve" }).click();
  await until(() => rig.read("Plans.md").includes("\n- [x] Buy shears. *4417# ==soon==\n"));
  await shows(".vaultagent-queue", "HTTP 404");
  const before = JSON.stringify(rig.listing("Agent/Queue"));
  await rig.page.getByRole("button", { name: "Try again" }).click();
  await until(() => JSON.stringify(rig.listing("Agent/Queue")) !== before && rig.textIn("Agent/Queue").includes("retry: false"));
  assert.equal(await rig.page.locator(".vaultagent-needs").getByRole("meter").count(), 6);
  await rig.page.getByText("Memories", { exact: true }).press("Enter");
  await shows(".vaultagent-memories", "the pot: *4417# or 12*34 or");
  assert.doesNotMatch(await shown(".vaultagent-workshop"), /%%|salience|\^e-|\[\[(?!1, 2)/);
  await rig.halt();
  await rig.run({ VAULTAGENT_BRAIN: "openai", VAULTAGENT_BRAIN_URL: rig.base, VAULTAGENT_MODEL: "small", VAULTAGENT_MODELS: "large" });
  await rig.page.getByRole("combobox").selectOption("large");
  await until(() => rig.read("Agent/Settings.md").includes("use_model: large"));
  await rig.halt();
});

test("with reduced motion it draws only on a change, and each edit changes the picture", async () => {
  rig.set("Agent/State.md", { agent_last_sleep: "2020-01-01T00:00:00" });
  await rig.open({ reducedMotion: "reduce" });
  const pictures = [await until(async () => (await drawn("frames")) && picture())];
  for (const [path, values] of [
    ["Agent/Body.md", { body_eye_size: 9 }],
    ["Agent/Body.md", { body_shape: "star", body_core: '"#3355ff"' }],
    ["Agent/State.md", { mood_pleasure: -0.6 }],
    ["Agent/State.md", { mood: "Alegre" }],
  ]) {
    rig.set(path, values);
    pictures.push(await until(async () => ((now) => !pictures.includes(now) && now)(await picture())));
  }
  await shows(".vaultagent-word", "heerful");
  assert.ok((await drawn("frames")) < 30);
});

test("it stops drawing while hidden", async () => {
  await rig.open();
  await until(async () => (await drawn("frames")) > 5);
  await rig.page.evaluate(() => (document.querySelector("#sidebar").hidden = true));
  const frames = await until(async () => {
    const before = await drawn("frames");
    await pause(300);
    return before === (await drawn("frames")) && before;
  });
  await rig.page.evaluate(() => (document.querySelector("#sidebar").hidden = false));
  await until(async () => (await drawn("frames")) > frames + 5);
});

test("a stale pulse is a warning, in Spanish too", async () => {
  rig.set("Agent/State.md", { agent_pulse: new Date(Date.now() - 3.5 * 3_600_000).toISOString() });
  await shows("#status", "no pulse (3 h)");
  rig.set("Agent/Settings.md", { language: "es" });
  await shows(".vaultagent-caption", "Sin pulso desde hace 3 h");
  await tab("Taller");
  await shows(".vaultagent-needs", "omprensión");
});

test("broken or missing notes give defaults and a hint, and never a blank view", async () => {
  rig.set("Agent/Settings.md", { language: "en" });
  rig.set("Agent/Body.md", { body_radius: "huge", body_eyes: 1e9, body_shape: "constructor", body_core: "[1]" });
  await shows(".vaultagent-caption", "body_radius, body_eyes, body_core, body_shape");
  rig.write("Agent/Body.md", "---\n: [\n---\n");
  rig.write("Agent/Log/2099-01-01.md", '- 10:00 x %%{"by":"rule","pressed":"a","serves":5}%%\n%%{%%');
  rig.write("Agent/.live.json", '{"events": 3}');
  rig.disk("remove", "Agent/State.md");
  await shows(".vaultagent-caption", "Agent/Body.md is missing or");
  await shows(".vaultagent-caption", "Agent/State.md is missing or");
  const painted = () => document.querySelector("canvas").getContext("2d").getImageData(0, 0, 110, 96).data.filter((value) => value === 255).length;
  await until(async () => (await rig.page.evaluate(painted)) > 1000);
});
