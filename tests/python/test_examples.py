"""Runs the Python in the manual. The blocks of a page run in order, and share their names."""

import doctest
import re
import sys

import pytest
import qfringe as qf
from conftest import ROOT, python

PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if re.search("^import qfringe|^from qutip", page.read_text("utf-8"), re.M)
]


@pytest.mark.filterwarnings("ignore:delta and t2 are strongly correlated")  # as the page on fitting says
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    assert blocks
    names = {}
    for block in blocks:
        exec(compile(block, page.name, "exec"), names)


def test_the_package_describes_itself():
    assert doctest.testmod(qf) == (0, 5)
    assert all(getattr(qf, name).__doc__ for name in qf.__all__)
    assert {"python.md", "qutip.md"} <= {page.name for page in PAGES}


def test_only_numpy_is_imported():
    loaded = python(
        "import sys, qfringe; qfringe.run({}).save('one.npz'); print(*sys.modules)"
    ).stdout.split()
    outside = {name.split(".")[0] for name in loaded} - sys.stdlib_module_names
    assert {name for name in outside if not name.startswith(("_", "cython", "site"))} == {"numpy", "qfringe"}
