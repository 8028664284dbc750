"""Scenes from names, files and dicts, with the operators of NumPy, SciPy and QuTiP."""

import json
import pathlib

import numpy as np
import pytest
import qfringe as qf
import qutip
import scipy.sparse
from conftest import SMALL

Y = np.array([[0, -1j], [1j, 0]])


def test_a_scene_reads_as_the_program_resolves_it(program):
    scene = qf.Scene("flux-qubit", delta="13 MHz", set={"solver.method": "master"})
    printed = program("check", "flux-qubit", "--set", "delta=13 MHz", "--set", "solver.method=master").stdout
    assert scene.to_json() == printed
    assert dict(scene) == json.loads(printed)
    assert scene["parameters"]["delta"] == 0.013
    assert qf.Scene({**scene}) == scene != qf.Scene(scene, delta=1)
    assert qf.Scene(qf.gallery()[0]) == qf.Scene("fringes")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(encoding):
    path = pathlib.Path("szene ü.json")
    path.write_text('// mine\r\n{"Title": "Δ", "parameters": {"delta": "0.5",},}', encoding)
    assert qf.Scene(path) == qf.Scene(str(path)) == qf.Scene({"title": "Δ"}, delta=0.5)


@pytest.mark.parametrize("name", ["map.npz", "map.png", "map.svg", "map.pdf"])
def test_results_and_figures_are_scenes(program, name):
    program("run", "latching", *(f"--set={key}={value}" for key, value in SMALL.items()), "-o", name)
    assert qf.Scene(name) == qf.Scene("latching", set=SMALL)


def test_a_file_comes_before_the_gallery_and_is_read_anew():
    for delta in (2, 3):
        pathlib.Path("fringes").write_text(json.dumps({"parameters": {"delta": delta}}))
        assert qf.Scene("fringes")["parameters"]["delta"] == delta


@pytest.mark.parametrize("title", ["null", '"quoted"', " a=b\\n ", "[1]", "😀"])
def test_text_stays_text(title):
    assert qf.Scene({}, set={"title": title})["title"] == title


def test_the_message_is_that_of_the_program(program):
    pathlib.Path("bad.json").write_text('{"solver": {"metod": "jumps"}}')
    for name in ("bad.json", "fringe"):
        with pytest.raises(ValueError) as caught:
            qf.run(name)
        assert isinstance(caught.value, qf.SceneError)
        assert program("run", name, status=2).stderr == f"qfringe: {caught.value}\n"


def endless():
    scene = {}
    scene["view"] = scene
    return scene


def with_operator(operator):
    return {"model": {"hamiltonian": [{"operator": operator}]}}


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        (42, "must be a gallery name, a path or a dict"),
        (None, "NoneType"),
        ("a\0b", "zero character"),
        ({"parameters": {"delta": np.nan}}, "parameters.delta is nan"),
        ({"parameters": {"delta": 10**400}}, "parameters.delta"),
        ({"parameters": {"delta": np.arange(3)}}, "parameters.delta"),
        ({"title": b"bytes"}, "title is a bytes"),
        ({"title": "\ud800"}, "line 1"),
        (endless(), "levels of nesting"),
        (with_operator(np.ones((2, 3))), "wrong size"),
        (with_operator(np.ones((2, 2, 3))), "operator"),
        (with_operator(np.array([[0, np.inf], [np.inf, 0]])), r"operator\[0\]\[1\] is inf"),
        (with_operator(qutip.sigmap()), "not Hermitian"),
        (with_operator(qutip.spre(qutip.sigmax())), "is a super"),
        (with_operator(qutip.QobjEvo([qutip.sigmax(), lambda t: t])), "QobjEvo"),
        (with_operator(scipy.sparse.identity(10**6)), "too large"),
        ({"initial": np.zeros(2)}, "not zero"),
        ({"initial": qutip.basis(2, 0).dag()}, "is a bra"),
        ({"initial": qutip.basis(3, 0)}, "no model has two levels"),
    ],
)
def test_bad_scenes(scene, message):
    with pytest.raises(qf.SceneError, match=message):
        qf.Scene(scene)


@pytest.mark.parametrize("path", ["delta", "parameters.delta"])
def test_a_parameter_may_not_be_given_twice(path):
    with pytest.raises(qf.SceneError, match="delta is given both"):
        qf.solve({}, delta=1, set={path: 2})


def test_run_refuses_a_swept_parameter():
    with pytest.raises(qf.SceneError, match="epsilon cannot be set"):
        qf.run("fringes", epsilon=1)


@pytest.mark.parametrize("call", [qf.Scene, qf.run, qf.solve, qf.trace])
def test_the_reader_warns_at_the_caller(call):
    with pytest.warns(UserWarning, match="dephasing has no effect") as caught:
        call({"model": qf.model("X")}, dephasing=0.1)
    assert [each.filename for each in caught] == [__file__]


@pytest.mark.parametrize(
    "operator",
    [
        Y,
        Y.astype(np.complex64),
        Y.tolist(),
        scipy.sparse.csr_matrix(Y),
        scipy.sparse.coo_array(Y),
        qutip.sigmay(),
    ],
)
def test_operators_of_every_kind(operator):
    def solve(y):
        model = qf.model([y, (y, "cos(theta)"), ["Z", 0.3]], jumps=[(y, 0.01)])
        return qf.solve({"model": model, "measure": {"observable": {"operator": y}}})

    assert solve(operator) == solve("Y")


@pytest.mark.parametrize("lower", ["-", np.eye(2, k=1), qutip.destroy(2)])
def test_a_jump_operator_may_be_a_sum(lower):
    terms = [
        {"operator": qf.model(lower)["hamiltonian"][0]["operator"]},
        {"operator": "Z", "coefficient": "g"},
    ]
    assert qf.model(jumps=[([lower, ("Z", "g")], 0.1)])["jumps"] == [{"terms": terms, "rate": 0.1}]
    whole = qf.model("X", [(np.array([[0.5, 1], [0, -0.5]]), 0.1)])
    assert qf.solve({"model": qf.model("X", [([lower, ("Z", 0.5)], 0.1)])}) == qf.solve({"model": whole})


def test_arrays_stand_in_spectra_starts_and_diagonals():
    def scene(x, diagonal, density):
        return qf.Scene(
            {
                "model": qf.model({"diagonal": diagonal}),
                "bath": {"spectra": [{"operator": x, "spectrum": "ohmic(w)"}]},
                "initial": density,
                "measure": {"observable": {"operator": x, "coefficient": "cos(theta)"}},
            }
        ).to_json()

    assert scene(qutip.sigmax(), np.arange(2), qutip.maximally_mixed_dm(2)) == scene(
        [[0, 1], [1, 0]], [0, 1], {"density": [[0.5, 0], [0, 0.5]]}
    )


def test_a_coefficient_may_be_an_array_of_no_dimensions_only():
    assert qf.model([(qutip.sigmax(), np.array(0.5))]) == qf.model([(qutip.sigmax(), 0.5)])
    with pytest.raises(qf.SceneError, match=r"hamiltonian\[0\].coefficient is \[1, 1\]"):
        qf.Scene({"model": qf.model([[qutip.sigmax(), np.ones(2)]])})


def test_a_function_of_time_is_refused_with_advice():
    with pytest.raises(qf.SceneError, match=r'hamiltonian\[0\].coefficient is a function.*"cos\(theta\)"'):
        qf.model([[qutip.sigmax(), lambda t: t]])


@pytest.mark.parametrize("state", [qutip.coherent(2, 0.4 + 0.3j), qutip.rand_dm(2, seed=1)])
def test_the_qubit_starts_in_a_state_from_qutip(state):
    motion = qf.trace({"initial": state}, samples=2)
    wanted = qutip.expect([qutip.sigmax(), qutip.sigmay(), qutip.sigmaz()], state)
    assert [motion[name][0] for name in ("sx", "sy", "sz")] == pytest.approx(wanted, abs=1e-12)


def test_three_numbers_are_a_ket_only_in_a_model():
    scene = qf.Scene({"model": qf.model(np.diag([0, 1, 2]))})
    assert qf.solve(scene, initial=np.array([0, 0.6, 0.8])) == pytest.approx(0.36, abs=1e-3)
    assert qf.solve({}, initial=np.array([0, 0.6, 0.8]), periods=0) == pytest.approx(0.1, abs=1e-12)


def test_a_model_agrees_with_mesolve():
    a = qutip.destroy(3)
    still, drive, start = a.dag() * a - 0.1 * a.dag() ** 2 * a**2, 1j * (a - a.dag()), qutip.coherent(3, 0.5j)
    scene = {
        "parameters": {"amplitude": 0.2, "time": 20},
        "model": qf.model([still, (drive, "amplitude*cos(theta)")], [0.1 * a, (a.dag() * a, "noise")]),
        "initial": start,
        "measure": {"observable": a + a.dag()},
        "solver": {"tolerance": 1e-6},
    }
    wanted = qutip.mesolve(
        [still, [0.2 * drive, lambda t: np.cos(t)]],
        start,
        np.linspace(0, 20, 41),
        [0.1 * a, np.sqrt(0.02) * a.dag() * a],
        e_ops=[a + a.dag()],
        options={"atol": 1e-11, "rtol": 1e-10},
    ).expect[0]
    assert qf.trace(scene, noise=0.02, samples=41)["value"] == pytest.approx(wanted, abs=1e-6)
    assert qf.solve(scene, noise=0.02, time=np.linspace(0, 20, 41)) == pytest.approx(wanted, abs=1e-6)
