// The buttons that copy or save the LaTeX as it now stands.

import { $, post, say } from "./api.js";

async function converted(format) {
  const latex = $("latex").value;
  return format === "latex" ? latex : (await (await post("convert", { latex, format })).json())[format];
}

async function copy(text) {
  if (navigator.clipboard) {
    // Safari lets a click start a write, but not await anything first.
    const blob = text.then((value) => new Blob([value], { type: "text/plain" }));
    await Promise.all([text, navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })])]);
    return;
  }
  // Plain HTTP from another machine has no clipboard API.
  const value = await text;
  const fill = (event) => {
    event.clipboardData.setData("text/plain", value);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  if (!document.execCommand("copy")) throw new Error("the browser refused to copy");
}

async function save(base64) {
  const bytes = Uint8Array.from(atob(await base64), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: "formula.docx" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

for (const button of $("formats").children) {
  const label = button.textContent;
  const isFile = button.dataset.format === "docx";
  button.addEventListener("click", async () => {
    try {
      await (isFile ? save : copy)(converted(button.dataset.format));
      button.style.minWidth = `${button.offsetWidth}px`;
      button.textContent = isFile ? "Saved" : "Copied";
      setTimeout(() => (button.textContent = label), 1200);
    } catch (error) {
      say($("symbol"), error.message, true);
    }
  });
}
