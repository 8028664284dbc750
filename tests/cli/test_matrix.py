"""`qfringe matrix` against NumPy."""

import os
import socket
import subprocess

import numpy as np
import pytest
from conftest import PROGRAM
from launching import mpirun
from results import spectrum

RANDOM = np.random.default_rng(5)
TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]


@pytest.fixture
def matrix(qfringe, tmp_path):
    """Runs an operation on arrays, and gives the output, or the message if a failure is expected."""

    def run(op, *inputs, options=(), device="cpu", status=0):
        for i, array in enumerate(inputs):
            np.save(tmp_path / f"{i}.npy", array)
        names = [f"{i}.npy" for i in range(len(inputs))]
        done = qfringe("matrix", op, *names, *options, "-o", "out.npy", "--device", device, status=status)
        return done.stderr if status else np.load(tmp_path / "out.npy")

    return run


def assert_same(got, want):
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize(("shape", "dtype"), [((1, 1009), "f8"), ((7, 7), "f4"), ((521, 613), "f4")])
def test_operations_equal_numpy(matrix, device, shape, dtype):
    a, b = RANDOM.normal(size=(2, *shape)).astype(dtype)
    a.flat[:4] = np.nan, np.inf, 0.1, 1e-42
    words = RANDOM.integers(-(2**31), 2**31, size=(2, *shape), dtype="i4")
    assert_same(matrix("transpose", a, device=device), a.T)
    assert_same(matrix("multiply", a, b, device=device), a * b)
    assert_same(matrix("add", a, b, device=device), a + b)
    assert_same(matrix("subtract", a, b, device=device), a - b)
    assert_same(matrix("scale", a, options=["--by", "-0.3"], device=device), a * -0.3)
    assert_same(matrix("threshold", a, options=["--above", "0.1"], device=device), a > 0.1)
    assert_same(matrix("or", *words, device=device), words[0] | words[1])


@pytest.mark.parametrize("shape", [(1, 1), (1, 10007), (10007, 1), (7, 7), (211, 509), (120, 77), (3, 4, 6)])
def test_fourier_equals_numpy(matrix, device, shape):
    a = RANDOM.normal(size=shape)
    want = spectrum(a)
    np.testing.assert_allclose(matrix("fourier", a, device=device), want, rtol=0, atol=1e-5 * want.max())


@pytest.mark.parametrize("dtype", TYPES)
def test_any_type_order_and_byte_order(matrix, dtype):
    a, b = RANDOM.integers(0, 11, size=(2, 5, 3)).astype(dtype)
    stored = np.asfortranarray(a.astype(a.dtype.newbyteorder(">")))
    assert_same(matrix("transpose", stored), a.T)
    assert_same(matrix("multiply", stored, b), a * b)
    for other in ("i1", "u4", "f4"):
        assert_same(matrix("add", a, b.astype(other)), a + b.astype(other))


def test_integers_widen_and_never_wrap(matrix):
    small = np.array([[200, 3]], "u1"), np.array([[100, 5]], "u1")
    assert_same(matrix("add", *small), np.array([[300, 8]]))
    assert_same(matrix("subtract", *small), np.array([[100, -2]]))
    assert_same(matrix("scale", small[0], options=["--by", "0.5"]), small[0] * 0.5)
    huge = np.array([[2**62 + 1, -3]])
    assert_same(matrix("subtract", huge, huge - 1), np.array([[1, 1]]))
    assert_same(matrix("multiply", huge, huge), huge.astype("f8") ** 2)
    unsigned = np.array([[2**63 + 1, 0]], "u8")
    assert_same(matrix("add", unsigned, np.array([[2, 2]], "u8")), np.array([[2**63 + 3, 2]], "u8"))


def test_lists_stacks_and_empty_matrices(matrix):
    stack = RANDOM.normal(size=(3, 4, 5))
    assert_same(matrix("transpose", stack), stack.swapaxes(1, 2))
    assert_same(matrix("transpose", np.zeros((0, 3))), np.zeros((3, 0)))
    assert_same(matrix("add", np.zeros((0, 3)), np.zeros((0, 3))), np.zeros((0, 3)))
    assert_same(matrix("add", np.ones(4), np.ones((4, 1))), np.full(4, 2.0))


def test_masks_pass_through_text(qfringe, tmp_path):
    a, b = RANDOM.random((2, 4, 6))
    np.savetxt(tmp_path / "a.csv", a, delimiter=",")
    np.savetxt(tmp_path / "mask_b.txt", b > 0.5)
    qfringe("matrix", "threshold", "a.csv", "--above", 0.5, "-o", "mask_a.csv", "--device=cpu")
    union = qfringe("matrix", "or", "mask_a.csv", "mask_b.txt", "--device=cpu").stdout
    assert_same(np.loadtxt(union.splitlines(), delimiter=",", dtype=int) == 1, (a > 0.5) | (b > 0.5))
    qfringe("matrix", "transpose", "a.csv", "-o", "a.csv", "--device=cpu")
    assert_same(np.loadtxt(tmp_path / "a.csv", delimiter=","), a.T)


@pytest.mark.parametrize(("size", "by"), [(0, 1), (1_100_003, -259)])
def test_shift_is_a_caesar_cipher(qfringe, tmp_path, device, size, by):
    plain = RANDOM.integers(0, 256, size, dtype="u1")
    plain.tofile(tmp_path / "plain")
    qfringe("matrix", "shift", "plain", "--by", by, "-o", "secret.npy", "--device", device)
    assert_same(np.fromfile(tmp_path / "secret.npy", "u1"), plain + np.uint8(by % 256))


@pytest.mark.parametrize("arguments", [["transpose", "a.npy"], ["multiply", "a.npy", "b.npy"]])
def test_one_and_three_ranks_give_the_same_bytes(qfringe, tmp_path, device, arguments):
    for name in ("a.npy", "b.npy"):
        np.save(tmp_path / name, RANDOM.random((1201, 1499)))
    qfringe("matrix", *arguments, "-o", "one.npy", "--device", device)
    done = qfringe("matrix", *arguments, "-o", "three.npy", "--device", device, launcher=mpirun(3))
    assert "rank 2" in done.stderr
    assert (tmp_path / "one.npy").read_bytes() == (tmp_path / "three.npy").read_bytes()


def test_arrays_in_a_foreign_archive(qfringe, tmp_path):
    a = RANDOM.normal(size=(2, 3))
    np.savez_compressed(tmp_path / "one.npz", a)
    np.savez(tmp_path / "two.npz", left=a, right=2 * a)
    assert "left (2×3), right (2×3)" in qfringe("matrix", "transpose", "two.npz", status=2).stderr
    qfringe("matrix", "add", "one.npz", "two.npz", "--array", "right", "-o", "sum.npz", "--device=cpu")
    assert_same(np.load(tmp_path / "sum.npz")["values"], a + 2 * a)


def test_text_in_an_archive_is_neither_a_matrix_nor_an_axis(qfringe, tmp_path):
    np.savez(tmp_path / "noted.npz", data=[[1, 2]], note="at 20 mK")
    np.savez(tmp_path / "named.npz", values=[[1, 2]], x=["left", "right"], y=[0])
    for name in ("noted.npz", "named.npz"):
        assert qfringe("matrix", "transpose", name, "--device=cpu").stdout == "1\n2\n"
    assert "holds text" in qfringe("matrix", "transpose", "noted.npz", "--array=note", status=2).stderr


@pytest.mark.parametrize("through", ["a file", "a socket"])
def test_standard_input_is_read_from_where_it_stands(tmp_path, through):
    text = b"9,9\n1,2\n"
    if through == "a file":
        (tmp_path / "in.csv").write_bytes(text)
        source = (tmp_path / "in.csv").open("rb", buffering=0)
    else:
        source, sender = socket.socketpair()
        with sender:
            sender.sendall(text)
    with source:
        os.read(source.fileno(), len(b"9,9\n"))
        command = [PROGRAM, "matrix", "transpose", "-", "--device=cpu"]
        assert subprocess.run(command, stdin=source, capture_output=True).stdout == b"1\n2\n"


def test_bad_requests_say_what_is_wrong(matrix, qfringe, tmp_path):
    a = np.array([[1, 2, 3], [4, 0.5, np.nan]])
    assert "0.npy is 2×3, but 1.npy is 3×2" in matrix("add", a, a.T, status=2)
    assert "0.npy is 1×3, but 1.npy is 3×1" in matrix("add", a[:1], a[:1].T, status=2)
    assert "0.5 at row 2, column 2" in matrix("or", a, a, status=2)
    assert "nan at row 2, column 3" in matrix("fourier", a, status=2)
    assert "1e+308 at row 1, column 1" in matrix("fourier", np.full((2, 2), 1e308), status=2)
    assert "two inputs" in matrix("add", a, status=2)
    assert "needs --by" in matrix("scale", a, status=2)
    assert "must be a number" in matrix("scale", a, options=["--by", "1,5"], status=2)
    assert "does not take --above" in matrix("transpose", a, options=["--above", "1"], status=2)
    assert "transpose, multiply" in matrix("invert", a, status=2)
    assert "must end in .npy" in matrix("transpose", a, options=["-o", "t.png"], status=2)
    assert "No such file" in qfringe("matrix", "transpose", "none.csv", status=2).stderr
    assert "Is a directory" in qfringe("matrix", "transpose", ".", status=2).stderr
    assert not (tmp_path / "out.npy").exists()
