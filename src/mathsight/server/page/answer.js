// The answer: its rendering, its doubts, its alternatives and its editable source.

import { $, post, say, turns } from "./api.js";
import { showBoxes } from "./stage.js";

const DOUBTFUL = 0.5;
const DOUBTFUL_SYMBOL = 0.8;
const rendered = $("rendered");
const nextDrawing = turns();
let result = null;
let lit = null;

// The server's SVG holds only outlines and numbers, never the formula's text.
async function draw(latex, tokens = []) {
  const response = await post("render", { latex, tokens });
  return new DOMParser().parseFromString(await response.text(), "image/svg+xml").documentElement;
}

const shapes = () => [...rendered.querySelectorAll("[data-token]")];
const shownTokens = () => [...new Set(shapes().map((shape) => +shape.dataset.token))].sort((a, b) => a - b);

function mark(name, indices) {
  for (const element of document.querySelectorAll("[data-token]")) {
    element.classList.toggle(name, indices.includes(+element.dataset.token));
  }
}

function light(index) {
  lit = index;
  mark("lit", [index]);
  const token = result.tokens[index];
  $("symbol").classList.remove("problem");
  $("symbol").textContent = token
    ? `${token.text} · ${Math.round(100 * token.probability)}%`
    : "Point at a symbol to see where it was read.";
}

async function redraw() {
  const isLatest = nextDrawing();
  const latex = $("latex").value;
  const outcome = await draw(latex, result.tokens.map((token) => token.text)).catch((error) => error);
  if (!isLatest()) return;
  const isOurs = latex === result.latex;
  $("confidence").hidden = !isOurs;
  rendered.classList.toggle("stale", outcome instanceof Error);
  if (outcome instanceof Error) return say($("symbol"), outcome.message, true);
  rendered.replaceChildren(outcome);
  mark("doubtful", shownTokens().filter((index) => result.tokens[index].probability < DOUBTFUL_SYMBOL));
  light(null);
}

function choice(latex) {
  const button = document.createElement("button");
  button.textContent = button.title = button.ariaLabel = latex;
  button.addEventListener("click", () => {
    $("latex").value = latex;
    offer();
    redraw();
    $("latex").focus();
  });
  draw(latex).then((svg) => button.replaceChildren(svg), () => {});
  return button;
}

function offer() {
  const others = [result.latex, ...(result.alternatives ?? [])].filter((latex) => latex !== $("latex").value);
  $("others").hidden = !others.length;
  $("alternatives").replaceChildren(...others.map(choice));
}

export function clearAnswer() {
  nextDrawing();
  $("answer").hidden = true;
  showBoxes([]);
}

export async function showAnswer(reading) {
  result = reading;
  const isUnsure = result.confidence < DOUBTFUL;
  $("latex").value = result.latex;
  $("tag").textContent = result.tag ? `Equation (${result.tag})` : "";
  $("confidence").textContent = `${isUnsure ? "Unsure: " : ""}${Math.floor(100 * result.confidence)}% confidence`;
  $("confidence").classList.toggle("unsure", isUnsure);
  rendered.replaceChildren();
  showBoxes(result.tokens);
  offer();
  $("answer").hidden = false;
  await redraw();
}

$("latex").addEventListener("input", redraw);

// Strokes are thin, so the pointer takes the nearest shape within reach.
function point({ clientX: x, clientY: y }) {
  const [nearest] = shapes()
    .map((shape) => {
      const { left, top, right, bottom, width, height } = shape.getBoundingClientRect();
      const away = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
      return { shape, away, cost: away + Math.min(width * height, 4000) / 1000 };
    })
    .filter(({ away }) => away < 14)
    .sort((a, b) => a.cost - b.cost);
  light(nearest ? +nearest.shape.dataset.token : null);
}
rendered.addEventListener("pointermove", point);
rendered.addEventListener("pointerdown", point);
rendered.addEventListener("mouseleave", () => light(null));
rendered.addEventListener("blur", () => light(null));
rendered.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const order = shownTokens();
  light(order.at((order.indexOf(lit) + step) % order.length) ?? null);
});
