// The drawing pad, for mouse, pen and touch. Strokes are in the pixels that it had when it opened.

import { $ } from "./api.js";
import { pointAt, useSurface } from "./stage.js";

const pad = $("pad");
const earlier = [];
let size = null;
let writer = null;
export let strokes = [];

function line(points) {
  const element = document.createElementNS(pad.namespaceURI, "polyline");
  // A dot needs two points to show.
  element.setAttribute("points", [points[0], ...points].join(" "));
  return element;
}

export function openPad() {
  $("writing").hidden = false;
  size ??= [pad.clientWidth, pad.clientHeight];
  pad.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
  Object.assign(pad.style, { aspectRatio: size.join(" / "), height: "auto" });
  useSurface($("sheet"), size);
}

export function onWriting(changed) {
  function show(next) {
    strokes = next;
    pad.replaceChildren(...strokes.map(line));
    $("undo").disabled = !earlier.length;
    $("clear").disabled = !strokes.length;
    changed();
  }
  function change(next) {
    earlier.push(strokes);
    show(next);
  }
  const undo = () => earlier.length && !writer && show(earlier.pop());
  $("undo").addEventListener("click", undo);
  $("clear").addEventListener("click", () => change([]));
  addEventListener("keydown", (event) => {
    const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z";
    if (isUndo && !$("writing").hidden && !event.target.matches("input, textarea")) undo();
  });

  pad.addEventListener("pointerdown", (down) => {
    // A pen takes over from the palm that rests beside it, and nothing else interrupts a stroke.
    if (down.button || (writer && down.pointerType !== "pen")) return;
    writer?.element.remove();
    const points = [pointAt(down)];
    writer = { id: down.pointerId, points, element: pad.appendChild(line(points)) };
    pad.setPointerCapture(down.pointerId);
  });
  pad.addEventListener("pointermove", (move) => {
    if (move.pointerId !== writer?.id) return;
    const finer = move.getCoalescedEvents?.() ?? [];
    writer.points.push(...(finer.length ? finer : [move]).map(pointAt));
    writer.element.replaceWith((writer.element = line(writer.points)));
  });
  for (const type of ["pointerup", "pointercancel"]) {
    pad.addEventListener(type, (end) => {
      if (end.pointerId !== writer?.id) return;
      const { points, element } = writer;
      writer = null;
      if (type === "pointerup") change([...strokes, points]);
      else element.remove();
    });
  }
}
