import re

import guest
from harness import ROOT


def test_the_units_and_cgroups_in_a_real_systemd():
    output = guest.run_tests()
    print(output)
    expected = len(re.findall(r"^def test_", (ROOT / "tests/systems/in_guest.py").read_text(), re.MULTILINE))
    assert f"= {expected} passed" in output
