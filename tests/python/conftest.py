import pytest


@pytest.fixture
def own_folders(monkeypatch, tmp_path, tmp_path_factory):
    """One cache serves all tests, so that a device's limits are measured once."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
