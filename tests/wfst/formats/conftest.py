import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name and gives the path."""

    def save(content, name="input"):
        (tmp_path / name).unlink(missing_ok=True)  # overwriting makes some file systems sync
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save
