import os

import pytest
from helpers import ROOT, SAMPLES
from hypothesis import settings

import scribe_cli

# The tests already use every core, so only those that ask for several jobs start more processes.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest files go first, so that neither core is left to finish one alone."""
    longest = ("test_docs.py", "test_verdicts.py", "test_batches.py")
    items.sort(key=lambda item: item.path.name not in longest)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["SCRIBE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def profile(tmp_path_factory):
    file = tmp_path_factory.mktemp("profile") / "samples.scribe"
    scribe_cli.enroll(SAMPLES / "hands.csv", file)
    return file


@pytest.fixture(scope="session")
def data():
    folder = ROOT / os.environ.get("SCRIBE_DATA", "../shared/data")
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no real manuscripts: set SCRIBE_DATA")
    return folder
