"""The example and the manual's snippets, run from outside the checkout."""

import re
import subprocess
import sys

import pytest
from support import ROOT, run_sinew


@pytest.fixture
def python(tmp_path):
    run_sinew("import", "builtin:mannequin", "-o", tmp_path / "mannequin.pb")
    return lambda *arguments: (
        subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout
    )


def test_ten_thousand_hands_hold_their_lanterns(python, server, tmp_path):
    example = ROOT / "examples/python/crowd.py"
    flags = f"mannequin.pb --server {server.address} --ticks 4 --save crowd.pb".split()
    out = python(example, *flags)
    assert re.search(r"^10000 characters, 4 ticks: [\d.]+ ticks a second$", out, re.MULTILINE)
    assert float(re.search(r"reach error: ([\d.]+) mm", out)[1]) < 0.1
    run_sinew("check", tmp_path / "crowd.pb")


def test_the_manuals_snippets_print_what_it_says(python, server):
    manual = (ROOT / "docs/python.md").read_text().replace("127.0.0.1:50051", server.address)
    program = "\n".join(re.findall(r"(?s)```python\n(.*?)```", manual))
    promised = re.findall(r"print\(.*\)  # (.*)", program)
    assert promised
    assert python("-c", program).splitlines() == promised
