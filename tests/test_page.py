"""The page, in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.scripted import Scripted, offering, rotating
from tests.serving import serving

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH, or in $CHROMIUM")
expect.set_options(timeout=30_000)

PARAGRAPH = "Open the big door now.\n\n- Close the old gate today."
TABLE = "text,intent\nopen the big door now,open\nclose the old gate today,<b>shut</b>\n"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens the page of a new server. It must ask no other host, and raise no error."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, errors, asked, servers = context.new_page(), [], [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda note: "Security Policy" in note.text and errors.append(note.text))
    page.on("request", lambda sent: asked.append(sent.url))

    def visit(paraphraser, path="/", **settings):
        servers.append(serving(paraphraser, **settings))
        page.goto(str(servers[-1].__enter__().base_url.join(path)))
        return page

    yield visit
    context.close()
    servers.pop().__exit__(None, None, None)
    assert errors == []
    assert [
        url for url in asked if not url.startswith(("http://127.0.0.1:", "data:", "blob:"))
    ] == []


def reword(page, text):
    page.get_by_label("Your text", exact=True).fill(text)
    page.get_by_role("button", name="Reword").click()


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def test_changed_words_are_marked_and_a_locked_word_stays(visit):
    page = visit(offering("Unlock the large door now.", "Open the big gate at once."))
    page.get_by_label("How many").fill("2")
    reword(page, "😀 Open the big door now.")
    rows = page.locator(".choice")
    expect(rows).to_have_count(2)
    expect(rows.filter(has_text="Unlock").locator("mark")).to_have_text(["Unlock", "large"])
    expect(rows.first).to_contain_text("meaning 99%")
    page.get_by_role("button", name="door", exact=True).click()
    expect(page.locator(".wording")).to_have_text(["Unlock the large door now."])
    page.get_by_role("button", name="Copy:").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    assert clipboard(page) == "Unlock the large door now."
    page.get_by_role("button", name="door", exact=True).click()
    expect(rows).to_have_count(2)


def test_the_kind_of_change_is_chosen(visit):
    drafts = {"words": ["Unlock the large door now."], "order": ["Now open the big door."]}
    page = visit(Scripted(lambda text, move: drafts.get(move, [])))
    page.get_by_label("Words", exact=True).check()
    reword(page, "Open the big door now.")
    expect(page.locator(".wording")).to_have_text(drafts["words"])
    page.get_by_label("Order").check()
    expect(page.locator(".wording")).to_have_text(drafts["order"])


def test_a_paragraph_is_put_together_by_keyboard_alone(visit):
    page = visit(rotating())
    keys, whole = page.keyboard, page.locator("#paragraph-text")
    keys.press("Tab")
    keys.insert_text(PARAGRAPH)
    keys.press("Control+Enter")
    expect(page.locator(".choice")).to_have_count(8)
    first = page.locator(".wording").all_text_contents()
    assert whole.text_content() == f"{first[0]}\n\n- {first[4]}"
    for key in ["Tab"] * 4 + ["End", "ArrowLeft"]:
        keys.press(key)
    expect(page.get_by_role("button", name="door", exact=True)).to_be_focused()
    for key in ("Tab", "ArrowUp"):  # from the first alternative, round to "Leave it as it is"
        keys.press(key)
    assert whole.text_content() == f"Open the big door now.\n\n- {first[4]}"
    page.get_by_role("button", name="Copy all").press("Enter")
    expect(page.get_by_text("Copied")).to_be_visible()
    assert clipboard(page) == whole.text_content()


def test_markup_stays_text_and_nothing_overflows_a_phone(visit):
    page = visit(rotating())
    page.set_viewport_size({"width": 320, "height": 640})
    reword(
        page, f"Open the <img src=x onerror=alert(1)> door now. Please visit {'a' * 90}.com today."
    )
    expect(page.get_by_text("Changed words are shaded")).to_be_visible()
    page.get_by_label("Training set", exact=True).set_input_files(
        {"name": "few.csv", "mimeType": "text/csv", "buffer": TABLE.encode()}
    )
    expect(page.locator("h3")).to_have_text(["open", "<b>shut</b>"])
    expect(page.locator(".source").first).to_contain_text("<img src=x")
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def drop(page, name, content):
    files = page.evaluate_handle(
        """([name, content]) => {
            const files = new DataTransfer();
            files.items.add(new File([content], name));
            return files;
        }""",
        [name, content],
    )
    page.dispatch_event("#dataset", "drop", {"dataTransfer": files})


def test_a_dropped_file_comes_back_without_what_was_unticked(visit):
    page = visit(rotating())
    drop(page, "few.jsonl", "{")
    expect(page.locator(".error")).to_contain_text("few.jsonl, line 1")
    drop(page, "few.csv", TABLE)
    expect(page.get_by_role("checkbox")).to_have_count(6)
    disliked, *liked = page.locator(".addition").all_text_contents()
    page.get_by_role("checkbox").first.press("Space")
    expect(page.locator("#tally")).to_have_text("5 of 6 additions to few.csv ticked")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "few-augmented.csv"
    texts = [line.split(",")[0] for line in download.value.path().read_text().splitlines()]
    assert {*liked, "open the big door now"} <= set(texts) and disliked not in texts


def test_a_refused_request_leaves_no_stale_alternative(visit):
    page = visit(rotating())
    reword(page, PARAGRAPH)
    expect(page.locator(".choice")).to_have_count(8)
    page.route("**/paraphrase", lambda route: route.fulfill(status=503, json={"detail": "Busy."}))
    page.get_by_role("button", name="door", exact=True).click()
    expect(page.locator(".error")).to_have_text("Busy.")
    expect(page.locator("#paragraph-text")).to_contain_text("Open the big door now.")
    assert page.locator("[aria-busy=true]").count() == 0


def test_the_page_asks_for_the_key_until_it_is_right(visit):
    page = visit(rotating(), api_key="sesame")
    reword(page, "Open the big door now.")
    for label, key in [("needs its API key", "barley"), ("was wrong", "sesame")]:
        page.get_by_label(label).fill(key)
        page.keyboard.press("Enter")
    expect(page.locator(".choice")).to_have_count(3)


def test_the_docs_work_with_no_outside_asset(visit):
    expect(visit(rotating(), "/docs").get_by_text("/paraphrase", exact=True)).to_be_visible()
