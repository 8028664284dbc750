"""Interference maps of a driven qubit, or of a model with more levels.

>>> import qfringe as qf
>>> result = qf.run("fringes", delta=0.3)  # a scene's sweep
>>> values = qf.solve("latching", epsilon=[0, 0.5, 1], amplitude=3)  # any points
>>> motion = qf.trace("latching", epsilon=2, amplitude=3)  # one point through time
>>> modes = qf.spectrum("latching", amplitude=3)  # the Floquet modes along x

Every call takes a `Scene`, or whatever makes one: a gallery name, a path or a dict.
"""

from ._compute import run, solve, spectrum, trace
from ._explore import Page, explore
from ._fit import Fit, fit
from ._library import AccuracyWarning, SceneError, version
from ._measured import Measurement
from ._model import model
from ._result import Result, Spectrum, Trace, load
from ._scene import Scene, gallery

__all__ = [
    "AccuracyWarning",
    "Fit",
    "Measurement",
    "Page",
    "Result",
    "Scene",
    "SceneError",
    "Spectrum",
    "Trace",
    "explore",
    "fit",
    "gallery",
    "load",
    "model",
    "run",
    "solve",
    "spectrum",
    "trace",
]
__version__ = version()

for _name in __all__:  # so that pickles and tracebacks hold the public names
    globals()[_name].__module__ = __name__
del version, _name
