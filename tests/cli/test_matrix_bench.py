"""The matrix section of `qfringe bench`."""

import json

import pytest


def test_the_rates_agree_with_one_another(qfringe, device):
    tables = json.loads(qfringe("bench", "matrix", "--quick", "--json", "--device", device).stdout)
    rows = {row["kernel"]: row for row in tables["Matrix kernels"] if row["elements"] == 1024}
    bytes_moved = {"copy": 8, "transpose": 8, "multiply": 12, "add": 12, "subtract": 12, "scale": 8}
    bytes_moved |= {"threshold": 5, "or": 12, "shift": 8, "fourier": 16}
    assert rows.keys() == bytes_moved.keys()
    clock = tables["Matrix devices"][0]["clock_ghz"]
    for kernel, row in rows.items():
        assert row["gb_per_s"] * row["ns_per_element"] == pytest.approx(bytes_moved[kernel])
        assert row["cycles_per_element"] == pytest.approx(clock * row["ns_per_element"])
        assert row["share_of_copy"] == pytest.approx(row["gb_per_s"] / rows["copy"]["gb_per_s"])
    assert ("Matrix kernels with the transfer" in tables) == (device == "gpu")
