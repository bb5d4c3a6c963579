// The input picture: cropping it, and showing boxes on it. Boxes are in the source's own units.

import { $ } from "./api.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const stage = $("stage");
let surface = stage;
let size = [1, 1];
let corner = [0, 0];
export let crop = null;

// Say which element shows the source, and the source's size and top left corner.
export function useSurface(element, units, origin = [0, 0]) {
  [surface, size, corner] = [element, units, origin];
  surface.append($("boxes"));
}

export async function showPicture(blob, units, origin) {
  const picture = $("picture");
  URL.revokeObjectURL(picture.src);
  picture.src = URL.createObjectURL(blob);
  await picture.decode();
  useSurface(stage, units ?? [picture.naturalWidth, picture.naturalHeight], origin);
  setCrop(null);
  $("input").hidden = false;
}

function place(element, [left, top, right, bottom]) {
  const share = (length, axis) => `${(100 * length) / size[axis]}%`;
  Object.assign(element.style, {
    left: share(left - corner[0], 0), top: share(top - corner[1], 1),
    width: share(right - left, 0), height: share(bottom - top, 1),
  });
}

// One hidden box for each token.
export function showBoxes(tokens) {
  $("boxes").replaceChildren(...tokens.map(({ box }, index) => {
    const element = document.createElement("div");
    element.dataset.token = index;
    place(element, box);
    return element;
  }));
}

function setCrop(box) {
  const within = (side, axis) => Math.min(Math.max(side, corner[axis]), corner[axis] + size[axis]);
  crop = box?.map((side, index) => within(side, index % 2)) ?? null;
  $("crop").hidden = $("uncrop").hidden = !crop;
  if (crop) place($("crop"), crop);
}

export function pointAt(event) {
  const { left, top, width, height } = surface.getBoundingClientRect();
  const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
  return shares.map((share, axis) => corner[axis] + share * size[axis]);
}

export function onCrop(changed) {
  const undo = () => {
    setCrop(null);
    changed();
  };
  $("uncrop").addEventListener("click", undo);

  stage.addEventListener("pointerdown", (down) => {
    const [before, [x0, y0]] = [crop, pointAt(down)];
    stage.setPointerCapture(down.pointerId);
    stage.onpointermove = (move) => {
      const [x, y] = pointAt(move);
      if (Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > 6) {
        setCrop([Math.min(x0, x), Math.min(y0, y), Math.max(x0, x), Math.max(y0, y)]);
      }
    };
    stage.onpointerup = stage.onpointercancel = (end) => {
      stage.onpointermove = stage.onpointerup = stage.onpointercancel = null;
      if (end.type === "pointercancel") setCrop(before);
      else if (crop !== before) changed();
    };
  });

  stage.addEventListener("keydown", (event) => {
    if (event.key === "Enter") changed();
    if (event.key === "Escape" && crop) undo();
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const step = ARROWS[event.key].map((sign) => sign * Math.max(Math.min(...size) / 60, 3));
    const box = crop ?? [0.1, 0.1, 0.9, 0.9].map((share, index) => corner[index % 2] + share * size[index % 2]);
    const moved = box.map((side, index) => side + (index < 2 && event.shiftKey ? 0 : step[index % 2]));
    if (moved[2] > moved[0] + 4 && moved[3] > moved[1] + 4) setCrop(moved);
    $("crop").scrollIntoView({ block: "nearest" });
  });
}
