"""One small map, written in the forms in which laboratories leave theirs."""

import pathlib

import h5py
import numpy as np
import scipy.io

X, Y = np.array([-1.5, -0.25, 0.5, 1.25, 2.75, 3.0]), np.array([10.5, 20.25, 35.75, 41.0])
REAL, IMAGINARY = np.random.default_rng(2).integers(-4000, 4000, (2, 4, 6)) / 8
COMPLEX = REAL + 1j * IMAGINARY
GRID_X, GRID_Y = np.meshgrid(X, Y)
FLAT_X, FLAT_Y, FLAT = GRID_X.ravel(), GRID_Y.ravel(), REAL.ravel()
ROWS = np.column_stack([FLAT_X, FLAT_Y, FLAT])
SNAKE = np.concatenate([row[:: (-1) ** j] for j, row in enumerate(ROWS.reshape(4, 6, 3))])
MATRIX = np.column_stack([Y, REAL])
PATH = "measurement"  # with no ending, since the content decides


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def text(content, encoding="utf-8"):
    return lambda: pathlib.Path(PATH).write_bytes(content.encode(encoding))


def saved(save, *array, **arrays):
    def write():
        with open(PATH, "wb") as file:
            save(file, *array, **arrays)

    return write


def matlab(**arrays):
    return saved(scipy.io.savemat, arrays, do_compression=True)


def hdf5(arrays, attributes=None, **options):
    def write():
        with h5py.File(PATH, "w", **options) as file:
            file.update(arrays)
            for name, notes in (attributes or {}).items():
                file[name].attrs.update(notes)

    return write


def xarray_like():
    with h5py.File(PATH, "w") as file:
        file.update({"signal": REAL, "gate": X, "power": Y, "decoy": X + 1})
        for dimension, name in enumerate(["power", "gate"]):
            file[name].make_scale()
            file["signal"].dims[dimension].attach_scale(file[name])


def classic_netcdf():
    with scipy.io.netcdf_file(PATH, "w") as file:
        file.createDimension("ReIm", 2)
        for name, values in {"gate": X, "power": Y}.items():
            file.createDimension(name, len(values))
            file.createVariable(name, "d", [name])[:] = values
        signal = file.createVariable("signal", "h", ["power", "gate", "ReIm"])
        signal[:] = 8 * np.stack([REAL, IMAGINARY], -1)
        signal.scale_factor = 1 / 8


CHANNELS = [("gate", ""), ("power", ""), ("signal", "Real"), ("signal", "Imaginary")]
LABBER = {
    "Data/Data": np.stack([GRID_X, GRID_Y, REAL, IMAGINARY], dtype="f4").transpose(2, 0, 1),
    "Data/Channel names": np.array(CHANNELS, [("name", h5py.string_dtype()), ("info", h5py.string_dtype())]),
}
QCODES = '# power\tgate\tsignal\n# "Power"\t"Gate (mV)"\t"Signal"\n# 4\t6\n' + "\n".join(
    lines(block, "\t") for block in ROWS[::-1, [1, 0, 2]].reshape(4, 6, 3)
)
RECORDS = np.rec.fromarrays(ROWS.T, names="gate,power,signal")
MATLAB_CLASS = dict.fromkeys("xyz", {"MATLAB_class": np.bytes_("double")})

# How each form is written, and its values.
TIDY_FORMS = {
    "csv": (text("gate (mV),power,signal\n" + lines(ROWS)), REAL),
    "no names, falling": (text(lines(ROWS[::-1], " ")), REAL),
    "snake": (text(lines(SNAKE)), REAL),
    "spreadsheet": (text("a;b;c\r\n" + lines(ROWS, ";").replace(".", ","), "utf-8-sig"), REAL),
    "qcodes": (text(QCODES), REAL),
    "clock first": (text("time,a,b,c\n" + lines(np.column_stack([np.arange(24), ROWS]))), REAL),
    "i and q": (text("a,b,I,Q\n" + lines(np.column_stack([ROWS, IMAGINARY.ravel()]))), COMPLEX),
    "matrix": (text("power\\gate," + lines([X]) + lines(MATRIX)), REAL),
    "matrix with nan": (text("nan " + lines([X, *MATRIX], " ")), REAL),
    "npz": (saved(np.savez_compressed, gate=X[::-1], power=Y, signal=COMPLEX[:, ::-1]), COMPLEX),
    "npz of meshes": (saved(np.savez, a=GRID_X, b=GRID_Y, c=REAL), REAL),
    "records": (saved(np.save, RECORDS), REAL),
    "matlab": (matlab(gate=X, power=Y[:, None], signal=COMPLEX), COMPLEX),
    "matlab structure": (matlab(scan={"gate": X, "power": Y, "signal": REAL, "note": "cold"}), REAL),
    "matlab 7.3": (
        hdf5({"x": X[:, None], "y": Y[None], "z": REAL.T}, MATLAB_CLASS, userblock_size=512),
        REAL,
    ),
    "hdf5 group": (hdf5({"run/gate": X, "run/power": Y, "run/signal": COMPLEX, "fridge": 0.01}), COMPLEX),
    "hdf5 records": (hdf5({"table": RECORDS}), REAL),
    "quantify": (hdf5({"x0": FLAT_X, "x1": FLAT_Y, "y0": FLAT}, {"y0": {"coordinates": "x0 x1"}}), REAL),
    "xarray": (xarray_like, REAL),
    "netcdf": (classic_netcdf, COMPLEX),
    "labber": (hdf5(LABBER), COMPLEX),
}


def write_with_numbers_elsewhere(kind):
    """A sound map, but for its values, which lie in a second file in this folder."""
    with h5py.File("other.h5", "w") as other:
        other["signal"] = REAL
    REAL.tofile("other.bin")
    with h5py.File(PATH, "w") as file:
        file.update({"x": X, "y": Y})
        if kind == "link":
            file["signal"] = h5py.ExternalLink("other.h5", "signal")
        elif kind == "soft link":
            file["group"], file["signal"] = h5py.ExternalLink("other.h5", "/"), h5py.SoftLink("/group/signal")
        elif kind == "storage":
            file.create_dataset("signal", REAL.shape, "f8", external=[("other.bin", 0, REAL.nbytes)])
        else:
            layout = h5py.VirtualLayout(REAL.shape, "f8")
            layout[:] = h5py.VirtualSource("other.h5", "signal", REAL.shape)
            file.create_virtual_dataset("signal", layout)
    with h5py.File(PATH) as file:
        np.testing.assert_array_equal(file["signal"], REAL)


WAYS_TO_OTHER_FILES = ["link", "soft link", "storage", "virtual"]
