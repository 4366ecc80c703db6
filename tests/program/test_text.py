"""Tables of numbers as people save them."""

import math

import pytest
from conftest import Bench

TABLE = [[1.5, -2, 3], [4, 0.25, 600]]

SAME_TABLE = {
    "commas": "1.5,-2,3\n4,0.25,600\n",
    "padded": " 1.5 , -2 , 3\n 4 , .25 , 600.",
    "tabs": "1.5\t-2\t3\n4\t0.25\t600\n",
    "spaces": "  1.5  -2   3\n  4  0.25 \t 600 \n\n\n",
    "decimal commas": "1,5;-2;3\n4;0,25;600\n",
    "decimal commas and spaces": "1,5 -2 3\n4 0,25 600\n",
    "decimal commas in quotes": '"1,5",-2,3\n4,"0,25",600\n',
    "quotes": '"a","b","c"\n"1.5","-2","3"\n"4","0.25","600"\n',
    "windows": "\ufeff1.5,-2,3\r\n4,0.25,600\r\n,,\r\n",
    "old mac": "1.5,-2,3\r4,0.25,600\r",
    "titles": "Run 7 of the GPU port,,\n,,\nsep=,\nx1,x2,x3\n1.5,-2,3\n4,0.25,600\n",
    "comments": "# 1,2,3\n% m\n1.5,-2,3 # one, two\n\n// c\n4,0.25,600\n",
    "ending separators": "1.5,-2,3,\n4,0.25,600,\n",
    "fortran": "0.15D+01 -2.0d0 +3.0E+000\n4.0Q0 2.5-001 0.6+003\n",
    "hex": "0x1.8p0 \u22122 0x3\n4 0x1p-2 6e2\n",
}


@pytest.mark.parametrize("kind", SAME_TABLE)
def test_same_table(bench: Bench, kind: str) -> None:
    (bench.folder / "a.csv").write_bytes(SAME_TABLE[kind].encode())
    text = "kernel: gemm | a: {file: a.csv} | b: {values: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}"
    assert bench.result(text).tolist() == TABLE


@pytest.mark.parametrize(
    ("content", "option", "total"),
    [
        ("1\nInf\n", "", math.inf),
        ("1e-999\n5e-324\n", "", 5e-324),
        ("1,5\n2,25\n", ", decimal: comma", 3.75),
        ("1,5\n2,25\n", ", decimal: point", 33),
        ("x,y\n1,5\n2,25\n", "", 33),
        ("1,5\n2,-25\n", "", -17),
    ],
)
def test_sums(bench: Bench, content: str, option: str, total: float) -> None:
    (bench.folder / "a.txt").write_text(content)
    assert bench.result(f"kernel: sum | a: {{file: a.txt{option}}}") == total


def test_nan_and_the_count_of_skipped_lines(bench: Bench) -> None:
    (bench.folder / "a.txt").write_text("Results\n\nvalue\n-nan\n1\n")
    assert "skipped 3 lines above the data" in bench.output("kernel: sum | a: {file: a.txt}")
    assert math.isnan(bench.result("kernel: sum | a: {file: a.txt}"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1,2,3\n4,,6\n", "a.csv:2:3: a value is missing"),
        ("1,,3\n4,5,6\n", "a.csv:1:3: a value is missing"),
        ("1\t\t3\n4\t\t6\n", "a.csv:1:3: a value is missing"),
        ("1,2,3\n4,5\n", "a.csv:2:4: this row has 2 values, and line 1 has 3"),
        ("1,2,3\n4,5,\n", "a.csv:2:5: this row has 2 values"),
        ("1 2\n3 4 5\n", "a.csv:2:5: this row has 3 values"),
        ("1.0\nerror\n2.0\n", "a.csv:2:1: 'error' is not a number"),
        ("1.0\n#N/A\n2.0\n", "a.csv:2:1: '#N/A'"),
        ("1,2,3\n4,5,6\ntotal,7,9\n", "a.csv:3:1: 'total'"),
        ("1,NA,3\n4,5,6\n", "a.csv:1:3: 'NA' is not a number"),
        ("1.2.3\n4\n", "a.csv:1:1: '1.2.3'"),
        ("1\n1e999\n", "a.csv:2:1: '1e999'"),
        ("1,5\n2,25\n", "`decimal: comma`"),
        ("1,234;5\n12,500;6\n", "thousands separator"),
        ("a,1\nb,2\n", "a.csv:2:1: 'b' is not a number"),
        ("# nothing\n", "no numbers"),
        ("", "the file is empty"),
        ("1\0002\000", "UTF-8"),
    ],
)
def test_no_value_is_dropped_or_guessed(bench: Bench, content: str, cause: str) -> None:
    (bench.folder / "a.csv").write_text(content)
    assert cause in bench.refusal("kernel: sum | a: {file: a.csv}")
