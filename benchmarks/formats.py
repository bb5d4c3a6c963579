"""Give answers in each format to its real consumer, and count those that keep every symbol.

    python benchmarks/formats.py ANSWERS.jsonl NODE_MODULES

ANSWERS is from `mathsight read --json`, and NODE_MODULES holds `katex`. Needs Chromium,
LibreOffice and the extra `dev`.
"""

import argparse
import io
import json
import re
import shutil
import subprocess
import tempfile
import unicodedata
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pypdfium2
import typst
from playwright.sync_api import sync_playwright

from mathsight import LatexError, convert
from mathsight.formats.characters import character
from mathsight.formats.word import to_docx
from mathsight.latex import symbols as sym
from mathsight.latex.canonical import canonical
from mathsight.latex.parser import parse
from mathsight.latex.tokens import tokenize

# Characters that consumers use for one another, or name in place of showing.
ALIKE = str.maketrans("−∗∣∥·∙⊥∖ɛıȷ∶∼△⊤", "-*|‖⋅•⟂\\εij:~▵T")  # noqa: RUF001
SHOWN = """([kind, source]) => {
  const holder = document.body.appendChild(document.createElement('div'));
  try {
    if (kind == 'mathml') holder.innerHTML = source;
    else katex.render(source.replace(/^\\$+|\\$\\$?$/g, ''), holder,
                      {displayMode: source.startsWith('$$'), strict: false, output: 'mathml'});
    return [...holder.querySelectorAll('mi, mn, mo, mtext')]
      .filter((leaf) => leaf.getClientRects().length).map((leaf) => leaf.textContent).join('');
  } catch { return null } finally { holder.remove() }
}"""


def letters(text: str) -> Counter[str]:
    """Characters less their alphabet, since consumers choose fonts in different ways."""
    plain = unicodedata.normalize("NFKD", text.replace("⋯", "···").translate(ALIKE)).translate(
        ALIKE
    )
    return Counter(c for c in plain if not c.isspace() and not unicodedata.combining(c))


def wanted(latex: str) -> Counter[str]:
    """The characters of a formula's symbols. Accents, rules and stretched shapes are not text."""
    tokens = tokenize(canonical(parse(latex)))
    tokens = [sym.STYLED[token][1] if token in sym.STYLED else token for token in tokens]
    stretched = {*sym.SIZED, *sym.MIDDLES, r"\not"}
    return letters("".join(character(t) for t in tokens if t in sym.CLASSES and t not in stretched))


def in_typst(sources: list[str]) -> list[str | None]:
    compiler = typst.Compiler(ignore_system_fonts=True)
    texts = []
    for source in sources:
        try:
            pdf = compiler.compile(f"#set page(width: auto, height: auto)\n{source}".encode())
        except typst.TypstError:
            texts.append(None)
        else:
            texts.append(pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range())
    return texts


def in_chromium(sources: list[str], kind: str, modules: Path | None = None) -> list[str | None]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content("<!doctype html><body>")
        if modules:
            page.add_script_tag(path=modules / "katex/dist/katex.min.js")
        return page.evaluate(f"(all) => all.map({SHOWN})", [[kind, source] for source in sources])


def in_libreoffice(formulas: list[str]) -> list[str | None]:
    """The text of each equation as LibreOffice saves it, unless it found an error there."""
    with tempfile.TemporaryDirectory() as work:
        (Path(work) / "in.docx").write_bytes(to_docx(formulas))
        profile = f"-env:UserInstallation={Path(work, 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "odt", "in.docx"]
        subprocess.run(command, cwd=work, check=True, capture_output=True)
        saved = zipfile.ZipFile(io.BytesIO((Path(work) / "in.odt").read_bytes()))
    names = re.findall(r'<draw:object xlink:href="\./([^"]+)"', saved.read("content.xml").decode())
    texts = []
    for name in names:
        tree = ElementTree.fromstring(saved.read(f"{name}/content.xml"))
        leaves = [e for e in tree.iter() if re.search(r"}(mi|mn|mo|mtext)$", e.tag)]
        failed = any(e.tag.endswith("merror") for e in tree.iter())
        texts.append(None if failed else "".join(leaf.text or "" for leaf in leaves))
    return texts


def losses(formulas: list[str], texts: list[str | None]) -> dict[str, str]:
    """What each faulty formula lost."""
    lost = {
        latex: "rejected" if text is None else "".join(wanted(latex) - letters(text))
        for latex, text in zip(formulas, texts, strict=True)
    }
    return {latex: loss for latex, loss in lost.items() if loss}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path)
    parser.add_argument("modules", type=Path)
    options = parser.parse_args()
    rows = map(json.loads, options.answers.read_text().splitlines())
    answers = [row["latex"] for row in rows if "latex" in row]
    consumers = {
        "typst": in_typst,
        "mathml": lambda sources: in_chromium(sources, "mathml"),
        "markdown": lambda sources: in_chromium(sources, "katex", options.modules),
        "docx": in_libreoffice,
    }
    for name, consumer in consumers.items():
        converted = {}
        for number, latex in enumerate(answers):
            with suppress(LatexError):
                converted[number] = latex if name == "docx" else convert(latex, name)
        formulas = [answers[number] for number in converted]
        faults = losses(formulas, consumer(list(converted.values())))
        whole = sum(latex not in faults for latex in formulas)
        refused = len(answers) - len(formulas)
        print(f"{name}: {whole} of {len(answers)} whole, {refused} refused with an error")
        for latex, loss in list(faults.items())[:12]:
            print(f"    {loss}  in  {latex[:150]}")


if __name__ == "__main__":
    main()
