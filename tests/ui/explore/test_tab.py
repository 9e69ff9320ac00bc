import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

from botross import BotRossError, find_themes, rank_by_taste
from botross.data.catalogue import Episode
from botross.data.collection import Collection
from botross.data.tables import read_table
from botross.ui.explore import studies
from botross.ui.server.uploads import delete_old_files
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


def download(page, button):
    with page.expect_download() as saved:
        page.get_by_role("button", name=button).click()
    return saved.value.path()


def test_a_visitor_slides_looks_renames_and_exports(page):
    page.get_by_role("button", name="complete linkage").click()
    page.locator(".k input").press("ArrowRight")
    expect(page.locator(".themes li")).to_have_count(4)

    # Looking at a picture is answered outside the queue, so it must never cluster, even if the study was dropped.
    studies._kept.cache_clear()
    page.locator(".map").click(position={"x": 10, "y": 10})
    expect(page.locator(".facts h3")).to_contain_text("<b>")
    expect(page.locator(".nearest button")).to_have_count(6)
    page.wait_for_function("document.querySelector('.large').style.backgroundSize === 'contain'")
    assert not studies._kept.cache_info().currsize
    page.get_by_role("button", name="Zoom in").click()
    expect(page.locator(".map.zoomed")).to_be_visible()

    titles = page.locator(".themes textarea")
    for title in (titles.nth(0), titles.nth(1)):
        title.clear()
        title.press_sequentially("=Mine")
        title.press("Tab")
        expect(title).not_to_be_focused()
    expect(page.get_by_text("Another theme has that title")).to_be_visible()
    page.locator(".members button").first.click()
    titles.first.fill("=Mine too")
    titles.first.press("Enter")
    expect(page.locator("[data-fact=theme]")).to_have_text("=Mine too")

    def exported():
        with zipfile.ZipFile(download(page, "Export")) as archive:
            return archive.read("assignments.csv"), sum("averages/theme" in name for name in archive.namelist())

    assignments, averages = exported()
    assert (assignments.count(b",1,'=Mine too"), averages) == (4, 4)
    page.locator(".k input").press("ArrowRight")
    assert exported()[1] == 5


def test_titles_and_picks_outlast_other_features_a_removed_upload_and_the_servers_memory(page, folder):
    explore, titles = page.locator("#explore"), page.locator(".themes textarea")
    explore.get_by_text("Your pictures", exact=True).click()
    expect(page.locator("#explorer .empty")).to_contain_text("Add some pictures")
    files = [("empty.jpg", b""), *((path.name[3:], path.read_bytes()) for path in sorted(folder.iterdir())[2:6])]
    uploads = [{"name": name, "mimeType": "image/png", "buffer": contents} for name, contents in files]
    explore.locator("input[type=file][multiple]").set_input_files(uploads)
    expect(page.locator(".skipped li")).to_have_text("empty.jpg: is empty")
    titles.first.fill("Mine")
    titles.first.press("Enter")
    page.get_by_role("button", name="Start", exact=True).click()
    page.locator(".pair button").first.click()
    expect(page.get_by_text("from 1 pick")).to_be_visible()

    explore.get_by_text("By tags").click()
    expect(page.locator("#explorer .empty")).to_contain_text("has no tags")
    explore.get_by_text("By pixels", exact=True).click()
    expect(titles.first).to_have_value("Mine")
    explore.get_by_label("Remove this file").first.click()
    expect(page.locator(".skipped")).to_have_count(0)
    expect(titles.first).to_have_value("Mine")

    studies._kept.cache_clear()
    delete_old_files(-1, kept=())
    page.locator(".pair button").first.click()
    expect(page.get_by_text("from 2 picks")).to_be_visible()
    assert b",Mine" in zipfile.ZipFile(download(page, "Export")).read("assignments.csv")
    explore.get_by_label("Clear").first.click()
    expect(page.locator("#explorer .empty")).to_contain_text("Add some pictures")
    expect(page.locator(".pair")).to_be_hidden()


def test_one_fetch_serves_both_tabs_and_a_failed_one_names_no_command(page, folder, tmp_path, monkeypatch):
    failures = [BotRossError("Run `botross data fetch` again.")]

    def fetch_data(progress):
        if failures:
            raise failures.pop()
        (tmp_path / "paintings").symlink_to(folder)

    monkeypatch.setattr(collection_picker, "data_folder", lambda: tmp_path)
    monkeypatch.setattr(collection_picker, "is_fetched", (tmp_path / "paintings").exists)
    monkeypatch.setattr(collection_picker, "fetch_data", fetch_data)
    for tab in ("Explore", "Collage"):
        page.get_by_role("tab", name=tab).click()
        page.locator(f"#{tab.lower()}").get_by_text("Bob Ross's paintings").click()
        expect(page.locator(f"#{tab.lower()} p.empty")).to_contain_text("Fetch the paintings")
    fetch = page.get_by_role("button", name="Fetch the paintings")
    fetch.click()
    expect(page.get_by_text("The paintings could not all be downloaded")).not_to_contain_text("botross")
    fetch.dispatch_event("click")  # The toast may cover it.
    expect(page.locator("#collage-viewer .sources button").first).to_be_visible()
    page.get_by_role("tab", name="Explore").dispatch_event("click")
    expect(page.locator(".explorer")).to_contain_text("Bob Ross's paintings: 12 pictures")
    expect(fetch).to_have_count(0)


def test_search_and_a_taste_that_is_saved_and_loaded(page, folder, tmp_path):
    page.locator("#explore-query input[type=file]").set_input_files(folder / "<b>orange1.png")
    expect(page.locator("#explore-search h4")).to_contain_text("golden")
    expect(page.locator("#explore-search figcaption").first).to_have_text("<b>orange1.png")

    page.get_by_role("button", name="Start", exact=True).click()
    picked = []
    for side in (0, 1):
        picture = page.locator(".pair img").nth(side)
        picked.append(picture.get_attribute("alt"))
        picture.click()
        expect(page.get_by_text(f"from {side + 1} pick")).to_be_visible()
    picks = download(page, "Save my picks").copy(tmp_path / "picks.csv")
    assert [row.cells["winner"] for row in read_table(picks, ["winner"])] == picked
    favourites = rank_by_taste(picks, folder).favourites
    assert [row.cells["file"] for row in read_table(download(page, "Save the ranking"), ["file"])] == favourites

    page.reload()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Load my picks").click()
    chooser.value.set_files(picks)
    page.get_by_text("The whole ranking").click()
    expect(page.locator("#explore-taste li")).to_have_text([f"{at}. {name}" for at, name in enumerate(favourites, 1)])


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


def test_the_tags_panel_follows_the_clustering_on_show(folder, browser, tmp_path):
    pictures = sorted(folder.iterdir()) * 2
    collection = Collection.from_pictures(pictures)
    tags = [frozenset({"WARM" if "navy" in path.name or at % 12 < 2 else "COLD"}) for at, path in enumerate(pictures)]
    episodes = {each.name: Episode("", 0, 0, "", (), has) for each, has in zip(collection.pictures, tags, strict=True)}
    analysis = find_themes(replace(collection, read_episodes=episodes.copy))
    analysis.save(tmp_path)
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    page.get_by_role("button", name="complete linkage").click()
    page.locator(".k input").press("Home")
    agreement = analysis.choose("hierarchical", 2).tag_recovery.agreement
    assert f"{agreement:.2f}" != f"{analysis.tag_recovery.agreement:.2f}"
    expect(page.locator(".tags p")).to_contain_text(
        re.compile(rf"complete linkage with k = 2\s.*\s{agreement:.2f} ", re.S)
    )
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
