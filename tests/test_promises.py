"""What a release offered, every later one offers too."""

import re

from tests.support.command_line import run_rk  # noqa: F401
from tests.support.needs import ROOT
from tests.support.promises import promises

STORED = ROOT / "tests" / "stored"


def test_no_name_argument_or_flag_has_gone():
    released = (STORED / "promises.txt").read_text(encoding="utf-8").splitlines()
    assert sorted(set(released) - set(promises())) == []


def test_no_spec_or_key_of_one_has_gone(run_rk):  # noqa: F811
    def settings(template):
        return set(re.split("[:,]", template))

    for template in (STORED / "specs.txt").read_text(encoding="utf-8").splitlines():
        today = run_rk("kernels", template.partition(":")[0]).out.splitlines()[0]
        assert settings(template) <= settings(today)
