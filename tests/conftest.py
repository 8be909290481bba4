import os

import pytest
from programs import program


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """Tests, and the processes they start, use no network and none of the user's results or data."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ALAUC_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("ALAUC_OFFLINE", "1")
        patch.delenv("ALAUC_DATA", raising=False)
        patch.delenv("ALAUC_REUSE", raising=False)
        yield


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, and no shipped results."""
    monkeypatch.setenv("ALAUC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ALAUC_RESULTS", str(tmp_path / "results"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def browser():
    """Playwright on the Chromium that is installed. One a module: its event loop would upset other tests."""
    from playwright.sync_api import sync_playwright

    path = program(os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield chromium
        chromium.close()
