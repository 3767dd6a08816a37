import errno

import pytest

import wfst


@pytest.mark.parametrize("name", ["loop.wfst", "loop.wfst/inside.wfst"])
def test_a_loop_of_links_is_an_os_error_that_names_the_path(tmp_path, name):
    (tmp_path / "loop.wfst").symlink_to("loop.wfst")
    with pytest.raises(OSError, match=r"loop\.wfst") as caught:
        wfst.write(wfst.Fst.from_string("a"), tmp_path / name)
    assert (caught.value.errno, caught.value.filename) == (errno.ELOOP, str(tmp_path / name))
    assert [path.is_symlink() for path in tmp_path.iterdir()] == [True]


def test_a_link_to_a_missing_file_is_written_through(tmp_path):
    (tmp_path / "link.wfst").symlink_to("real.wfst")
    wfst.write(wfst.Fst.from_string("a"), tmp_path / "link.wfst")
    assert (tmp_path / "link.wfst").is_symlink()
    assert wfst.read(tmp_path / "real.wfst").num_arcs == 1
