"""From LaTeX to glyphs with positions, through real TeX, and from glyphs to pixels."""
