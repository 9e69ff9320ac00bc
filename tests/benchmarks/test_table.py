from benchmarks.__main__ import markdown
from benchmarks.suite.meter import Result, attempt


def test_a_failed_job_is_marked_and_the_others_keep_their_figures(capsys):
    row, failed = attempt(("collage", "tiny"), lambda: 1 / 0)
    table = {
        ("start", "help"): {"cli": Result(0.123, 18)},
        row: {"api": Result(2, 1234), "cli": failed, "baseline": Result(50, 99, "about")},
    }
    assert markdown(table, ["api", "cli", "baseline"]).splitlines()[2:] == [
        "| collage | tiny | 2.0 s, 1,234 MB | failed | the essay's: about 50.0 s (25.0x) |",
        "| start | help |  | 0.12 s, 18 MB |  |",
    ]
    assert "collage, tiny failed: ZeroDivisionError" in capsys.readouterr().err
