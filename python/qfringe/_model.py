"""A scene's `model`, from operators as QuTiP lists them."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._convert import is_array, plain
from ._library import SceneError


def _is_pair(term: object) -> bool:
    """As against a matrix of two rows."""
    if not isinstance(term, (tuple, list)) or len(term) != 2:
        return False
    if is_array(term[1]) and not isinstance(term[1], (str, numbers.Number)):
        return is_array(term[0]) and len(np.shape(term[1])) < len(np.shape(term[0]))
    return isinstance(term[1], (str, numbers.Number)) or callable(term[1])


def _is_sum(operator: object) -> bool:
    """As against a matrix, which as a list holds only rows of numbers."""

    def is_operator(item: Any) -> bool:
        return isinstance(item, (str, Mapping)) or is_array(item) and len(np.shape(item)) == 2

    return isinstance(operator, (list, tuple)) and any(
        is_operator(item) or _is_pair(item) and (isinstance(item[1], str) or is_operator(item[0]))
        for item in operator
    )


def _term(term: Any, factor: str) -> dict[str, Any]:
    operator, rest = (term[0], {factor: term[1]}) if _is_pair(term) else (term, {})
    if factor == "rate" and _is_sum(operator):
        return {"terms": [_term(each, "coefficient") for each in operator], **rest}
    return {"operator": operator, **rest}


def _terms(terms: Any, name: str, factor: str) -> list[Any]:
    if is_array(terms) or isinstance(terms, (str, Mapping)):
        terms = [terms]
    if not isinstance(terms, (list, tuple)):
        raise SceneError(
            f"{name} is a {type(terms).__name__}, but must be a list of operators or (operator, {factor})"
        )
    return list(plain([_term(term, factor) for term in terms], name))


def model(hamiltonian: Any = (), jumps: Any = ()) -> dict[str, Any]:
    """The value of a scene's "model" key.

    An operator is a NumPy or SciPy array, a QuTiP Qobj, or a product such as "ZI". A coefficient or a rate is
    a number, or an expression of the scene's parameters, `t` and `theta`; where it is left out, it is 1.

    Args:
        hamiltonian: Operators and (operator, coefficient) pairs, whose sum is H.
        jumps: Operators and (operator, rate) pairs. Each jump operator is sqrt(rate) * operator.
            In place of an operator, a list like `hamiltonian` stands for its sum.
    """
    return {
        "hamiltonian": _terms(hamiltonian, "hamiltonian", "coefficient"),
        "jumps": _terms(jumps, "jumps", "rate"),
    }
