"""Draw where each symbol was read: python examples/show_boxes.py IMAGE OUTPUT.png"""

import sys
from itertools import cycle

from PIL import Image, ImageDraw, ImageFont

import mathsight

ZOOM = 3
COLOURS = cycle(["#e4572e", "#2e86ab", "#3f9b4f", "#9b5de5"])

source, output = sys.argv[1:]
result = mathsight.read(source)
image = Image.open(source).convert("RGB")
width, height = image.width * ZOOM, image.height * ZOOM
page = Image.new("RGB", (width, height + 60), "white")
page.paste(image.resize((width, height), Image.Resampling.LANCZOS))
pen = ImageDraw.Draw(page)
for box, colour in zip(dict.fromkeys(token.box for token in result.tokens), COLOURS, strict=False):
    pen.rounded_rectangle([ZOOM * edge for edge in box], 4, outline=colour, width=2)
pen.text((width / 2, height + 25), result.latex, "#1c2330", ImageFont.load_default(30), "mm")
page.save(output)
