"""Finds the examples in a page of the manual."""

import re
import shlex
import textwrap
from dataclasses import dataclass

BLOCK = re.compile(
    r"^(?:<!-- *(?P<mark>.*?) *-->\n+)?"
    r"(?: *```(?P<language>\w*)\n(?P<fenced>(?s:.*?))^ *```|(?<=\n\n)(?P<indented>(?: {4}.*\n)+))",
    re.M,
)
COMMAND = re.compile(r"(\w+=\S+ |time )*((build/)?qfringe\s|scripts/|mpirun |cmake |sudo |git |pip )")
# These install, build or measure, so they are only checked.
NEVER_RUN = re.compile(r"scripts/|\b(cmake|cpack|ctest|sudo|git|pip|cd) |qfringe bench")


@dataclass
class Example:
    language: str  # sh, json or python
    text: str
    needs: str  # from a line such as <!-- needs a GPU --> before the block
    file: str  # from a line such as <!-- file mine.json -->


def examples(page):
    for block in BLOCK.finditer(page):
        text = textwrap.dedent(block["fenced"] or block["indented"] or "")
        language = block["language"] or ("sh" if COMMAND.match(text) else "")
        kind, _, rest = (block["mark"] or "").partition(" ")
        if language in ("sh", "bash", "json", "python"):
            marks = (rest if kind == "needs" else "", rest if kind == "file" else "")
            yield Example(language.replace("bash", "sh"), text, *marks)


def lines_of(script):
    return [line for line in script.replace("\\\n", " ").splitlines() if line.strip()]


def commands_in_prose(page):
    spans = (" ".join(span.split()) for span in re.findall(r"`([^`]+)`", BLOCK.sub("", page)))
    return [span.replace(r"\|", "|") for span in spans if COMMAND.match(span)]


def arguments_of(line):
    """The words that a line of shell gives to qfringe, or None."""
    call = re.search(r"(?<![\w.-])qfringe((?: +(?:'[^']*'|\"[^\"]*\"|[^\s|<>;&#])+)+)", line)
    return shlex.split(call[1]) if call and not re.search(r"scripts/|\b(git|cd|cmake) ", line) else None
