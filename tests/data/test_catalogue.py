import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botross.core.errors import BotRossError
from botross.data.catalogue import PAINTINGS_TABLE, TAGS_TABLE, Episode, read_catalogue

PAINTINGS = [
    ["", "painting_index", "painting_title", "season", "episode", "youtube_src", "colors"],
    ["1", "7", "Lake, Café; Dusk ", "1", "2", "https://example.org/a", "['Sap Green', 'Bright Red']"],
    ["2", "9", "Peak", "10", "1", "", "[]"],
]
TAGS = [["EPISODE", "TITLE", "LAKE", "SNOWY_MOUNTAIN"], ["S01E02", '"LAKE"', "1", "0"], ["S10E01", "PEAK", "1", "1"]]
EXPECTED = {
    "painting7.png": Episode(
        "Lake, Café; Dusk", 1, 2, "https://example.org/a", ("Sap Green", "Bright Red"), frozenset({"LAKE"})
    ),
    "painting9.png": Episode("Peak", 10, 1, "", (), frozenset({"LAKE", "SNOWY_MOUNTAIN"})),
}


def save(folder, paintings=PAINTINGS, tags=TAGS, encoding="utf-8", **dialect):
    for name, rows in ((PAINTINGS_TABLE, paintings), (TAGS_TABLE, tags)):
        text = io.StringIO()
        csv.writer(text, **dialect).writerows(rows)
        (folder / name).write_bytes(text.getvalue().encode(encoding))
    return folder


@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    delimiter=st.sampled_from(",;\t"),
    lineterminator=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from([[], [["My paintings"], []]]),
    spell=st.sampled_from([str, str.title, lambda name: f" {name.replace('_', ' ')} "]),
    flags=st.sampled_from([{}, {"1": "TRUE", "0": "FALSE"}, {"1": "1.0", "0": ""}]),
    padding=st.sampled_from([[], ["", ""]]),
)
def test_spreadsheet_forms_read_like_the_clean_table(tmp_path_factory, above, spell, flags, padding, **options):
    def resave(rows):
        return [row + padding for row in [*above, list(map(spell, rows[0])), rows[1], [""] * 3, rows[2], []]]

    tags = [[flags.get(cell, cell) for cell in row] for row in TAGS]
    assert read_catalogue(save(tmp_path_factory.mktemp("t"), resave(PAINTINGS), resave(tags), **options)) == EXPECTED


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "cp1252"}, "not UTF-8"),
        ({"tags": TAGS[:1]}, "no rows follow"),
        ({"tags": TAGS[1:]}, "no line names the columns episode, title"),
        ({"tags": [*TAGS, ["S02E01", "X", "maybe", "0"]]}, "line 4: lake is 'maybe'"),
        ({"tags": [*TAGS, ["Total", "", "2", "1"]]}, "line 4: episode is 'Total'"),
        ({"tags": [*TAGS, TAGS[1]]}, "S01E02 is listed twice"),
        ({"tags": [*TAGS, ["S02E01", "X", "1"]]}, "line 4: has 3 cells"),
        ({"tags": [["EPISODE", "TITLE", "LAKE", "lake"]]}, "more than one column is named lake"),
        ({"paintings": [*PAINTINGS, ["3", "1,5", "X", "1", "1", "", ""]]}, "painting_index is '1,5'"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused_with_the_cause(tmp_path, options, message):
    with pytest.raises(BotRossError, match=message):
        read_catalogue(save(tmp_path, **options))


def test_only_a_line_break_ends_a_row(tmp_path):
    title = "Peak\u2028at\x0bdawn\x85!"
    save(tmp_path, [*PAINTINGS[:2], ["2", "9", title, "10", "1", "", "[]"]])
    assert read_catalogue(tmp_path)["painting9.png"].title == title


def test_both_tables_are_optional(tmp_path):
    assert read_catalogue(tmp_path) == {}
    (save(tmp_path) / TAGS_TABLE).unlink()
    assert read_catalogue(tmp_path)["painting7.png"].tags == frozenset()
