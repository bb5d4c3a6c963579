// Taking a file or writing in, and having it read.

import { clearAnswer, showAnswer } from "./answer.js";
import { $, post, say, turns } from "./api.js";
import "./export.js";
import { onWriting, openPad, strokes } from "./pad.js";
import { crop, onCrop, showPicture } from "./stage.js";

const nextStep = turns();
let file = null;
let page = 1;
let pages = 1;

function form(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries({ image: file, page, ...fields })) data.append(name, value);
  return data;
}

// Run a step that replaces the answer, unless a later one overtakes it. One without a message
// leaves the last answer up meanwhile.
async function step(message, action) {
  const isLatest = nextStep();
  if (message) clearAnswer();
  say($("status"), message);
  try {
    await action(isLatest);
  } catch (error) {
    if (!isLatest()) return;
    clearAnswer();
    say($("status"), error.message, true);
  }
}

const read = () => step("reading…", async (isLatest) => {
  const fields = { ...(crop && { box: crop }), ...($("handwritten").checked && { model: "handwritten" }) };
  const result = await (await post("read", form(fields))).json();
  if (!isLatest()) return;
  say($("status"), result.hint ? "this looks handwritten: tick Handwriting." : "", Boolean(result.hint));
  await showAnswer(result);
});

const readWriting = () => step("", async (isLatest) => {
  if (!strokes.length) return clearAnswer();
  const result = await (await post("strokes", { strokes })).json();
  if (isLatest()) await showAnswer(result);
});

function write() {
  $("welcome").hidden = $("input").hidden = true;
  clearAnswer();
  openPad();
  readWriting();
}

// The server draws what the browser cannot: PDF, TIFF and InkML.
async function showFromServer(isLatest) {
  const response = await post("page", form({}));
  const fact = (name) => +response.headers.get(`X-${name}`);
  const picture = await response.blob();
  if (!isLatest()) return;
  pages = fact("Pages");
  await showPicture(picture, [fact("Width"), fact("Height")], [fact("Left"), fact("Top")]);
}

const turnTo = (number) => step("opening…", async (isLatest) => {
  page = Math.min(Math.max(Math.round(number) || 1, 1), pages);
  await (pages > 1 ? showFromServer(isLatest) : showPicture(file).catch(() => showFromServer(isLatest)));
  if (!isLatest()) return;
  $("pager").hidden = pages === 1;
  $("page").value = page;
  $("pages").textContent = `of ${pages}`;
  $("previous").disabled = page === 1;
  $("next").disabled = page === pages;
  if (pages > 1) say($("status"), "drag around a formula to read it.");
  else read();
});

function open(chosen) {
  if (!chosen) return;
  [file, pages] = [chosen, 1];
  $("name").textContent = file.name;
  $("welcome").hidden = $("input").hidden = $("writing").hidden = true;
  turnTo(1);
}

onCrop(read);
onWriting(readWriting);
$("handwritten").addEventListener("change", read);
for (const id of ["write", "begin"]) $(id).addEventListener("click", write);
$("previous").addEventListener("click", () => turnTo(page - 1));
$("next").addEventListener("click", () => turnTo(page + 1));
$("page").addEventListener("change", () => turnTo($("page").valueAsNumber));
for (const id of ["open", "choose"]) $(id).addEventListener("click", () => $("file").click());
$("file").addEventListener("change", () => {
  open($("file").files[0]);
  $("file").value = "";
});
addEventListener("paste", (event) => open(event.clipboardData.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") open(event.dataTransfer.files[0]);
  });
}
