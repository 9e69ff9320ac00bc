import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

from botross import find_themes, rank_by_taste
from botross.ui.shared import collection_picker

COLOURS = ("navy", "orange", "green")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Twelve pictures in three colours, which the app takes as its data set."""
    folder, random = tmp_path_factory.mktemp("pictures"), np.random.default_rng(0)
    for number in range(12):
        pixels = np.asarray(Image.new("RGB", (64, 48), COLOURS[number % 3])) + random.normal(0, 15, (48, 64, 3))
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / f"<b>{COLOURS[number % 3]}{number}.png")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOTROSS_DATASET", str(folder))
        yield folder


@pytest.fixture
def page(folder, serve, open_page):
    page = open_page(serve("explore", "collage"))
    expect(page.locator(".themes li")).to_have_count(3)
    return page


def test_a_visitor_slides_looks_renames_and_exports(page):
    page.get_by_role("button", name="complete linkage").click()
    page.locator(".k input").press("ArrowRight")
    expect(page.locator(".themes li")).to_have_count(4)

    page.locator(".map").click(position={"x": 10, "y": 10})
    expect(page.locator(".facts h3")).to_contain_text("<b>")
    expect(page.locator(".nearest button")).to_have_count(6)
    page.wait_for_function("document.querySelector('.large').style.backgroundSize === 'contain'")
    page.get_by_role("button", name="Zoom in").click()
    expect(page.locator(".map.zoomed")).to_be_visible()

    titles = page.locator(".themes textarea")
    for title in (titles.nth(0), titles.nth(1)):
        title.clear()
        title.press_sequentially("=Mine")
        title.press("Tab")
        expect(title).not_to_be_focused()
    expect(page.get_by_text("Another theme has that title")).to_be_visible()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.locator("a[download='themes.zip']").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.read("assignments.csv").count(b",1,'=Mine") == 4
        assert "averages/theme-004.png" in archive.namelist()


def test_uploads_replace_the_collection_and_bad_ones_are_listed(page, folder):
    files = [(path.name[3:], path.read_bytes()) for path in sorted(folder.iterdir())[3:6]] + [("empty.jpg", b"")]
    explore = page.locator("#explore")
    explore.get_by_text("Your pictures").click()
    uploads = [{"name": name, "mimeType": "image/png", "buffer": contents} for name, contents in files]
    explore.locator("input[type=file][multiple]").set_input_files(uploads)
    expect(page.locator(".themes li")).to_have_count(2)
    expect(page.locator(".skipped li")).to_have_text("empty.jpg: is empty")


def test_the_button_fetches_the_paintings(page, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(collection_picker, "data_folder", lambda: tmp_path)
    monkeypatch.setattr(collection_picker, "fetch_data", lambda progress: (tmp_path / "paintings").symlink_to(folder))
    page.locator("#explore").get_by_text("Bob Ross's paintings").click()
    page.get_by_role("button", name="Fetch the paintings").click()
    expect(page.locator(".explorer")).to_contain_text("Bob Ross's paintings: 12 pictures")


def test_search_and_taste(page, folder):
    page.locator("#explore-query input[type=file]").set_input_files(folder / "<b>orange1.png")
    expect(page.locator("#explore-search h4")).to_contain_text("golden")
    expect(page.locator("#explore-search figcaption").first).to_have_text("<b>orange1.png")

    page.get_by_role("button", name="Start", exact=True).click()
    picked = []
    for side in (0, 1):
        picture = page.locator("#explore-taste button img").nth(side)
        picked.append(picture.get_attribute("alt"))
        picture.click()
        expect(page.get_by_text(f"from {side + 1} choice")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_text("Save my ratings").click()
    assert [line.split(",")[0] for line in Path(download.value.path()).read_text("utf-8-sig").splitlines()] == [
        "winner",
        *picked,
    ]


def test_a_theme_and_a_picture_go_to_the_collage_tab(page):
    page.locator(".average").first.click()
    title = page.locator(".themes textarea").first.input_value()
    page.get_by_role("button", name="Cut a collage").click()
    expect(page.locator("#collage").get_by_label(f"Theme: {title}")).to_be_checked()
    expect(page.locator("#collage")).to_be_visible()

    page.get_by_role("tab", name="Explore").click()
    page.locator(".members button[title*=orange]").first.click()
    page.locator(".closeup").get_by_text("Send to Collage").click()
    sent = page.request.get(page.locator("#collage-guide img").get_attribute("src")).body()
    assert np.allclose(np.mean(Image.open(io.BytesIO(sent)), (0, 1)), (255, 165, 0), atol=10)
    expect(page.locator("#collage-guide")).to_be_visible()


def test_the_report_works_alone_on_a_phone(folder, browser, tmp_path):
    find_themes(folder).save(tmp_path)
    page, requests = browser.new_page(viewport={"width": 390, "height": 844}), []
    page.on("request", lambda request: requests.append(request.url.split(":")[0]))
    page.goto((tmp_path / "report.html").as_uri())
    page.locator(".k input").press("End")
    expect(page.locator(".themes li")).to_have_count(11)
    assert page.locator(".plots figure").count() == 15
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert set(requests) <= {"file", "blob", "data"}
    page.close()


def test_the_endpoint_agrees_with_the_library(folder, serve):
    client = Client(serve("explore", "collage"), verbose=False)
    summary, archive = client.predict(k=5, method="hierarchical", api_name="/find_themes")
    expected = find_themes(folder, k=5, method="hierarchical").themes
    assert [(each["title"], len(each["files"])) for each in summary["themes"]] == [
        (each.title, len(each.members)) for each in expected
    ]
    assert "report.html" in zipfile.ZipFile(io.BytesIO(Path(archive).read_bytes())).namelist()
    assert (
        client.predict([handle_file(path) for path in sorted(folder.iterdir())[:3]], api_name="/find_themes")[0]["k"]
        == 2
    )
    with pytest.raises(AppError, match="whole number"):
        client.predict(k=2.5, api_name="/find_themes")


def test_the_search_and_taste_endpoints_agree_with_the_library(folder, serve, tmp_path):
    client, query = Client(serve("explore", "collage"), verbose=False), folder / "<b>navy3.png"
    analysis = find_themes(folder)
    theme, closest = analysis.search(query, 3)
    found = client.predict(handle_file(query), count=3, api_name="/search")
    assert (found["theme"], found["title"]) == (theme.number, theme.title)
    assert found["closest"] == [analysis.collection.pictures[index].name for index in closest]
    with pytest.raises(AppError, match="count must be"):
        client.predict(handle_file(query), count=-1, api_name="/search")

    (ratings := tmp_path / "ann.csv").write_text("winner,loser\n<b>navy0.png,<b>green2.png\n")
    summary, table = client.predict([handle_file(ratings)], api_name="/rank_by_taste")
    assert summary == {"favourites": rank_by_taste(ratings, folder).favourites, "accuracy": None, "skipped": []}
    assert "navy" in Path(table).read_text().splitlines()[1]
