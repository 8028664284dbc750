"""Makes and reads results. Those with chosen values let a test know what each pixel should be."""

import io
import json

import numpy as np


def axis(parameter, start, stop, points, **more):
    return {"parameter": parameter, "from": start, "to": stop, "points": points, **more}


def listed(parameter, values):
    return {"parameter": parameter, "values": values}


def spectrum(values):
    return np.abs(np.fft.fftshift(np.fft.fft2(values), axes=(-2, -1))) / np.prod(values.shape[-2:])


def table(text):
    return np.genfromtxt(io.StringIO(text), delimiter=",", names=True, dtype=None, encoding="utf-8")


def save_result(path, values, stderr=None, info=None, **scene):
    """By default the sweep is epsilon from -2 to 2, amplitude from 0 to 4 and delta from 1 to 2."""
    values = np.asarray(values)
    ends = [("epsilon", -2, 2), ("amplitude", 0, 4), ("delta", 1, 2)]
    sweep = {"xyz"[a]: axis(*ends[a], points) for a, points in enumerate(reversed(values.shape))}
    scene = {"sweep": sweep, "solver": {"method": "master" if stderr is None else "jumps"}, **scene}
    arrays = {} if stderr is None else {"stderr": stderr}
    for key, swept in scene["sweep"].items():
        space = np.geomspace if swept.get("scale") == "log" else np.linspace
        arrays[key] = np.array(
            swept.get("values") or space(swept["from"], swept["to"], swept["points"]), float
        )
    np.savez(path, values=values, scene=json.dumps(scene), info=json.dumps(info or {"format": 1}), **arrays)


def view(**settings):
    """The --set arguments for keys of `view`."""
    return [f"--set=view.{key}={json.dumps(value)}" for key, value in settings.items()]
