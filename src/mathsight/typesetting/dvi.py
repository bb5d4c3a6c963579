"""Reading TeX's DVI output: which glyph or rule stands where on each page."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from mathsight.typesetting.fonts import Shape, advances

_SET1, _SET_RULE, _PUT1, _PUT_RULE, _BOP, _EOP, _PUSH, _POP = 128, 132, 133, 137, 139, 140, 141, 142
_RIGHT1, _W0, _X0, _DOWN1, _Y0, _Z0, _FONT0, _FONT1 = 143, 147, 152, 157, 161, 166, 171, 235
_SPECIAL1, _DEFINE1, _PREAMBLE, _POSTAMBLE = 239, 243, 247, 248


class Mark(NamedTuple):
    """A glyph or rule whose origin is at (x, y) in scaled points, y growing downward."""

    shape: Shape
    x: int
    y: int
    note: bytes
    """The text of the last `\\special` before it."""


type Page = list[Mark]


def read_pages(data: bytes) -> Iterator[tuple[int, Page]]:
    """Yield each page with its `\\count0`."""
    fonts: dict[int, tuple[str, int, list[int]]] = {}
    name, size, widths = "", 0, [0]
    h = v = w = x = y = z = number = 0
    stack: list[tuple[int, int, int, int, int, int]] = []
    page: Page = []
    note = b""
    at = 0

    def operand(length: int, signed: bool = True) -> int:
        nonlocal at
        at += length
        return int.from_bytes(data[at - length : at], "big", signed=signed)

    while (op := data[at]) != _POSTAMBLE:
        at += 1
        if op == _PUSH:
            stack.append((h, v, w, x, y, z))
        elif op == _POP:
            h, v, w, x, y, z = stack.pop()
        elif op <= _SET1 or op == _PUT1:
            code = op if op < _SET1 else operand(1, False)
            page.append(Mark((name, size, code), h, v, note))
            h += widths[code] if op != _PUT1 else 0
        elif _FONT0 <= op < _SPECIAL1:
            name, size, widths = fonts[
                op - _FONT0 if op < _FONT1 else operand(op - _FONT1 + 1, False)
            ]
        elif _RIGHT1 <= op < _FONT0:
            if op < _W0:
                h += operand(op - _RIGHT1 + 1)
            elif op < _X0:
                h += (w := operand(op - _W0) if op > _W0 else w)
            elif op < _DOWN1:
                h += (x := operand(op - _X0) if op > _X0 else x)
            elif op < _Y0:
                v += operand(op - _DOWN1 + 1)
            elif op < _Z0:
                v += (y := operand(op - _Y0) if op > _Y0 else y)
            else:
                v += (z := operand(op - _Z0) if op > _Z0 else z)
        elif _SPECIAL1 <= op < _DEFINE1:
            length = operand(op - _SPECIAL1 + 1, False)
            note, at = data[at : at + length], at + length
        elif op in (_SET_RULE, _PUT_RULE):
            height, width = operand(4), operand(4)
            if height > 0 and width > 0:
                page.append(Mark(("", width, height), h, v, note))
            h += width if op == _SET_RULE else 0
        elif op == _BOP:
            number, page, note = operand(4), [], b""
            h = v = w = x = y = z = 0
            at += 40
        elif op == _EOP:
            yield number, page
        elif op == _PREAMBLE:
            at += 14 + data[at + 13]
        elif op >= _DEFINE1:
            key = operand(op - _DEFINE1 + 1, False)
            _, scaled, _, area, length = struct.unpack_from(">IIIBB", data, at)
            at += 14 + area + length
            font = data[at - length : at].decode("ascii")
            fonts[key] = font, scaled, advances(font, scaled)
