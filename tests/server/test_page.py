import base64
import re
import shutil
import zipfile

import pytest
from PIL import ImageDraw
from playwright.sync_api import expect, sync_playwright

import mathsight

QUADRATIC = r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}"
HAND_OVER = """([kind, name, data]) => {
  const files = new DataTransfer();
  files.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
  dispatchEvent(kind == 'paste' ? new ClipboardEvent(kind, {clipboardData: files})
                                : new DragEvent(kind, {dataTransfer: files}));
}"""
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, url):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: url[:-1] in sent.url or faults.append(sent.url))
        page.goto(url)
        yield page
        assert not faults


@pytest.fixture
def answered(page, examples):
    page.set_input_files("#file", examples / "quadratic.png")
    expect(page.locator("#rendered svg")).to_be_visible()
    return page


@pytest.mark.parametrize("way", ["paste", "drop"])
def test_a_file_is_read_and_its_name_stays_text(page, examples, way):
    name = "<img src=x onerror=alert(1)>.png"
    data = base64.b64encode((examples / "quadratic.png").read_bytes()).decode()
    page.evaluate(HAND_OVER, [way, name, data])
    expect(page.locator("#latex")).to_have_value(QUADRATIC)
    expect(page.locator("#name")).to_have_text(name)


def test_pointing_or_stepping_lights_up_where_a_symbol_was_read(answered, examples):
    tokens = mathsight.read(examples / "quadratic.png").tokens
    number = [token.text for token in tokens].index(r"\pm")
    answered.locator(f"#rendered [data-token='{number}']").hover(force=True)
    lit, picture = (answered.locator(s).bounding_box() for s in ("#boxes .lit", "#picture"))
    assert lit["x"] - picture["x"] == pytest.approx(tokens[number].box[0], abs=4)
    answered.focus("#rendered")
    answered.keyboard.press("ArrowLeft")
    expect(answered.locator("#symbol")).to_contain_text("b · ")


def test_edits_are_drawn_copied_and_saved(answered, tmp_path):
    answered.fill("#latex", r"\nosuch <b>")
    expect(answered.locator("#symbol")).to_contain_text(r"Unknown symbol: \nosuch")
    answered.fill("#latex", r"\alpha^2")
    expect(answered.locator("#rendered use")).to_have_count(2)
    for format in ("latex", "markdown", "mathml", "typst"):
        (button := answered.locator(f"[data-format={format}]")).press("Enter")
        expect(button).to_have_text("Copied")
        assert answered.evaluate("navigator.clipboard.readText()") == mathsight.convert(
            r"\alpha^2", format
        )
    with answered.expect_download() as download:
        answered.click("[data-format=docx]")
    assert b"<m:sSup>" in zipfile.ZipFile(download.value.path()).read("word/document.xml")


def test_a_formula_is_cropped_from_a_pdf(page, paper):
    page.set_input_files("#file", paper)
    page.click("#next")
    expect(page.locator("#page")).to_have_value("2")
    page.locator("#picture").scroll_into_view_if_needed()
    shown = page.locator("#picture").bounding_box()
    for (x, y), action in (((100, 120), page.mouse.down), ((330, 165), page.mouse.up)):
        page.mouse.move(
            shown["x"] + x * shown["width"] / 425, shown["y"] + y * shown["width"] / 425
        )
        action()
    expect(page.locator("#latex")).to_have_value(r"y = \frac{a + b}{2} - c^2")


def test_doubts_are_marked_and_an_alternative_is_one_click_away(page, picture, tmp_path):
    blotted = picture(r"\Theta = \log\frac{4N}{ML} + \sum_{k=1}^n a_k^2").copy()
    ImageDraw.Draw(blotted).ellipse((60, 14, 98, 62), 0)
    blotted.save(tmp_path / "blot.tiff")
    result = mathsight.read(blotted)
    page.set_input_files("#file", tmp_path / "blot.tiff")
    expect(page.locator("#confidence")).to_contain_text("Unsure")
    expect(page.locator("#rendered .doubtful").first).to_be_attached()
    page.locator("#alternatives button").first.click()
    expect(page.locator("#latex")).to_have_value(result.alternatives[0])


def test_a_refusal_is_shown(page, tmp_path):
    (tmp_path / "notes.png").write_text("no image")
    page.set_input_files("#file", tmp_path / "notes.png")
    expect(page.locator("#status")).to_contain_text("Not a PNG")


def test_a_phone_in_dark_mode(answered):
    answered.set_viewport_size({"width": 340, "height": 700})
    answered.emulate_media(color_scheme="dark")
    assert answered.evaluate("document.documentElement.scrollWidth") <= 340
    expect(answered.locator("#rendered use").first).to_have_css("color", "rgb(236, 236, 245)")


@pytest.mark.parametrize("pointer", ["mouse", "pen", "touch"])
def test_the_pad_answers_after_each_stroke_and_undoes(page, pointer):
    page.click("#write")
    corner, session = page.locator("#pad").bounding_box(), page.context.new_cdp_session(page)

    def write(*points):
        events = [(0, points[0]), *((1, point) for point in points[1:]), (2, points[-1])]
        for phase, (x, y) in events:
            place = {"x": corner["x"] + x, "y": corner["y"] + y}
            if pointer == "touch":
                kind = ("touchStart", "touchMove", "touchEnd")[phase]
                event = {"type": kind, "touchPoints": [place] * (phase < 2)}
                session.send("Input.dispatchTouchEvent", event)
            else:
                kind = ("mousePressed", "mouseMoved", "mouseReleased")[phase]
                event = place | {"type": kind, "button": "left", "pointerType": pointer}
                session.send("Input.dispatchMouseEvent", event)

    write((100, 90), (145, 88), (130, 125), (115, 165))
    write((175, 128), (200, 127), (222, 129))
    write((198, 105), (199, 130), (198, 152))
    write((250, 112), (272, 140), (292, 165))
    write((290, 112), (270, 140), (250, 166))
    expect(page.locator("#latex")).to_have_value("7 + x")
    page.click("#clear")
    expect(page.locator("#answer")).to_be_hidden()
    page.click("#undo")
    expect(page.locator("#latex")).to_have_value("7 + x")
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    expect(page.locator("#pad polyline")).to_have_count(3)
    expect(page.locator("#latex")).to_have_value("7+")


def test_a_picture_of_handwriting_offers_the_other_model(page, examples):
    page.set_input_files("#file", examples / "handwriting" / "note.jpg")
    expect(page.locator("#status")).to_contain_text("tick Handwriting")
    page.check("#handwritten")
    expect(page.locator("#latex")).to_have_value(r"y = x^2 + \frac{3}{a}")


def test_inkml_is_shown_with_its_boxes_in_place(page, tmp_path):
    (file := tmp_path / "x.inkml").write_text(
        "<ink><trace>70 30, 72 32.4</trace><trace>72 30, 70 32.4</trace></ink>"
    )
    page.set_input_files("#file", file)
    page.check("#handwritten")
    expect(page.locator("#latex")).to_have_value(re.compile(r"^(x|X|\\times)$"))
    box, picture = (page.locator(s).bounding_box() for s in ("#boxes div", "#picture"))
    assert box["x"] + box["width"] / 2 == pytest.approx(picture["x"] + picture["width"] / 2, abs=5)
