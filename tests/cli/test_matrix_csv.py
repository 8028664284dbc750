"""Matrices in text, as spreadsheets and instruments save them."""

import numpy as np
import pytest

WANT = [[1.5, -2, 3000.25], [0.004, 5, 6]]

SAME_MATRIX = {
    "commas": "1.5,-2,3000.25\n4e-3,+5,6.",
    "padded": " 1.5 ,\t-2, 3000.25\n .004, 5, 6\n",
    "semicolons": "1,5;-2;3000,25\r\n0,004;5;6\r\n",
    "semicolons and points": "1.5;-2;3000.25\n0.004;5;6\n",
    "thousands": "1,5;-2;3.000,25\n0,004;5;6\n",
    "typeset": "1,5;\u22122;3\u00a0000,25\n0,004;5;6\n",
    "quoted decimal commas": '"1,5",-2,"3000,25"\n"0,004",5,6\n',
    "quoted thousands": '"1.5","-2","3,000.25"\n"0.004","5","6"\n',
    "tabs": "1,5\t-2\t3000,25\r4,0E-03\t5\t6\r",
    "spaces": "   1.5   -2  3000.25\n4.0D-03    5        6  \n",
    "spaces and decimal commas": "1,5 -2 3000,25\n0,004 5 6\n",
    "titles": "\ufeffChip 7; 20 mK, run 3\n2024-04-10\nPoints,3\n\na,b,c\n-,-,-\n1.5,-2,3000.25\n0.004,5,6\n",
    "comments": "# 1,2,3\n% 4\n1.5,-2,3000.25\n\n  \n// more\n0.004,5,6\n# end\n",
    "inside a sheet": "sep=;\nMap;;;;\n;;;;\n;1,5;-2;3000,25;\n;0,004;5;6;\n;;;;\n",
    "utf-16": "\ufeff1.5\t-2\t3000.25\r\n0.004\t5\t6\r\n".encode("utf-16-le"),
    "latin-1 title": "T in °C\n1.5,-2,3000.25\n0.004,5,6\n".encode("latin-1"),
}

REFUSED = [
    ("1,2,3\n\n4,5\n", "line 3 has 2 numbers, but line 1 has 3"),
    ("1,2\n3,4,5\n6,7,8\n", "line 2 has 3 numbers"),
    ("1,2,3\n4,,6\n", "line 2: column 2 is empty"),
    (",2,3\n4,5,6\n", "line 1: column 1 is empty"),
    ("1,2,3\n4,five,6\n", 'line 2: "five"'),
    ("1,2,x\n4,5,6\n", 'line 1: "x"'),
    ("l,2,3\n4,5,6\n", 'line 1: "l"'),
    ("1,2\n#DIV/0!,4\n5,6\n", 'line 2: "#DIV/0!"'),
    ("1,2\n3,4\nEnd of data\n", 'line 3: "End of data"'),
    ("1,2\n0x10,4\n", 'line 2: "0x10"'),
    ("1,2\n1e999,4\n", 'line 2: "1e999" is too large'),
    ("1,234\t5\n6\t7\n", 'line 1: "1,234" is ambiguous'),
    ("1,5\n2,05\n", 'line 2: "2,05" is ambiguous'),
    ("1,5;2\n3;4.5\n", 'line 2: "4.5" means a decimal point, but "1,5" on line 1'),
    ("x,y,value\n0,0,1\n1,0,2\n0,1,3\n", "does not fill a grid"),
    ("a,b\n", "no row of numbers"),
    ("", "empty"),
    (b"\x89PNG\r\n\x1a\n\0\0", "not a .npy, .npz or text file"),
]


@pytest.fixture
def read(qfringe, tmp_path):
    def run(text, *options, status=0):
        (tmp_path / "in.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        done = qfringe(
            "matrix", "transpose", "in.csv", "-o", "out.npy", "--device=cpu", *options, status=status
        )
        return done.stderr if status else np.load(tmp_path / "out.npy").T

    return run


@pytest.mark.parametrize("form", SAME_MATRIX)
def test_every_form_gives_the_same_matrix(read, form):
    assert read(SAME_MATRIX[form]).tolist() == WANT


@pytest.mark.parametrize(("text", "message"), REFUSED)
def test_ragged_and_ambiguous_files_are_refused(read, tmp_path, text, message):
    said = read(text, status=2)
    assert "in.csv" in said and message in said
    assert not (tmp_path / "out.npy").exists()


@pytest.mark.parametrize(
    ("above", "notice"),
    [
        ("n/a,n/a,n/a\n", "line 1 is taken as a title"),
        ("a,b,c\nN/A,NA,null\n", "line 2 is taken as a title"),
        ("n/a,,\n", "line 1 is taken as a title"),
        ("bad,,3\n", "line 1 is taken as a title"),
        ("#N/A,#DIV/0!,#N/A\n", "line 1 is taken as a title"),
        ("--,--,--\n--,--,--\n", "lines 1 to 2 are taken as titles"),
        ("a,b,c\n", None),
        ("Chip 7\nx,y,z\nV,V,A\n", None),
    ],
)
def test_a_line_that_may_be_a_row_is_not_dropped_silently(qfringe, tmp_path, above, notice):
    (tmp_path / "in.csv").write_text(f"{above}1,2,3\n4,5,6\n")
    done = qfringe("matrix", "transpose", "in.csv", "--device=cpu", "--quiet")
    assert done.stdout == "1,4\n2,5\n3,6\n"
    assert notice in done.stderr if notice else not done.stderr


def test_options_settle_what_is_ambiguous(read):
    assert read("1,234\t5\n", "--decimal", "comma").tolist() == [[1.234, 5]]
    assert read("1,234\t5\n", "--decimal", "point").tolist() == [[1234, 5]]
    assert read("1,5\n2,05\n", "--decimal", "comma").tolist() == [[1.5], [2.05]]
    assert read("1,234;5\n").tolist() == [[1.234, 5]]


@pytest.mark.parametrize(
    "text", [",0.1,0.2\n7,1,2\n8,3,4\n", "Map\nname\ta\tb\nrow one\t1\t2\nrow two\t3\t4\n"]
)
def test_labels_are_skipped_on_request(read, text):
    assert "--labels" in read(text, status=2)
    assert read(text, "--labels").tolist() == [[1, 2], [3, 4]]


def test_integers_and_special_values_are_exact(read):
    assert read("9007199254740993,-9223372036854775808\n").tolist() == [[2**53 + 1, -(2**63)]]
    np.testing.assert_array_equal(
        read("NaN -Inf\n1e-320 99999999999999999999\n"), [[np.nan, -np.inf], [1e-320, 1e20]]
    )


def test_a_results_table_is_found_by_its_header(read):
    assert read("Value;y;x\n-;GHz;GHz\n1;0;0,5\n2;0;1\n3;7;0,5\n4;7;1\n").tolist() == [[1, 2], [3, 4]]
    assert read("x,y,value,stderr\n5,0,1,0\n5,1,2,0\n").tolist() == [[1], [2]]
