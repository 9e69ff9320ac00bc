import os

import pytest
from hypothesis import settings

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
