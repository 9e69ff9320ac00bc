import os

import pytest
from hypothesis import settings

from botross.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    """No test reads or writes the user's own Bot Ross cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOTROSS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def botross(capsys):
    """Runs a command in this process and returns what it printed. A failure raises SystemExit with its message."""

    def run(*arguments):
        try:
            main(list(map(str, arguments)))
        except SystemExit as exit:
            if exit.code:
                raise
        return capsys.readouterr().out

    return run
