"""Runs the cmocka programs of tests/unit, so that one command and one count cover everything."""

import pytest
from harness import BUILD, ROOT


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests/unit").glob("test_*.c")))
def test_unit(space, name):
    result = space.run(BUILD / "tests" / name)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "PASSED" in result.stdout + result.stderr
