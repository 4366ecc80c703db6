"""Tables of numbers as people save them: the true values, or a refusal that names the place."""

import math
import random
from typing import Any

import numpy as np
import pytest
from conftest import Bench

TABLE = [[1.5, -2, 3], [4, 0.25, 600]]
ROWS = "1.5,-2,3\n4,0.25,600\n"
OCTAVE = "# Created by Octave 7.3.0\n# name: A\n# type: "

SAME_TABLE = {
    "commas": ROWS,
    "padded": " 1.5 , -2 , 3\n 4 , .25 , 600.",
    "tabs": "1.5\t-2\t3\n4\t0.25\t600\n",
    "indented tabs": "\t1.5\t-2\t3\n\t4\t0.25\t600\n",
    "tabs and spaces": "1.5\t-2\t3\n4 0.25\t600\n",
    "spaces": "  1.5  -2   3\n  4  0.25 \t 600 \n\n\n",
    "bars": "a|b|c\n1.5|-2|3\n4|0.25|600\n",
    "decimal commas": "Länge, m;b;c\n1,5;-2;3\n4;0,25;600\n",
    "decimal commas and spaces": "1,5 -2 3\n4 0,25 600\n",
    "decimal commas in quotes": '"1,5",-2,3\n4,"0,25",600\n',
    "quotes": '"a","b ""x"", y","c"\n"1.5","-2","3"\n"4","0.25","600"\n',
    "windows": "\ufeff1.5,-2,3\r\n4,0.25,600\r\n,,\r\n",
    "old mac": "1,5 -2 3\r4 0,25 600\n",
    "titles": "2024 results of run 7,,\n,,\nsep=,\nRows,2\nx1,x2,x3\nm,s,kg\n" + ROWS,
    "title alone": "Run 7 of the GPU port\n" + ROWS,
    "comments": "# 1,2,3\n% m\n1.5,-2,3 # one, two\n\n// c\n#4,5,6\n4,0.25,600 % last\n",
    "ending separators": "1.5,-2,3,\n4,0.25,600,\n",
    "fortran": "0.15D+01 -2.0d0 +3.0E+000\n4.0Q0 2.5-001 0.6+003\n",
    "typography": "\u00a00x1.8p0 \u22122 0x3\n4 0x1p-2 6e2\n",
    "pandas": ",a,b,c\n0,1.5,-2,3\n1,4,0.25,600\n",
    "pandas unnamed": ",0,1,2\n0,1.5,-2,3\n1,4,0.25,600\n",
    "pandas tabs": "\t0\t1\t2\n7\t1.5\t-2\t3\n3\t4\t0.25\t600\n",
    "pandas dates": ",a,b,c\n2020-01-01 00:00,1.5,-2,3\n2020-01-01 01:00,4,0.25,600\n",
    "pandas and ending separators": ",a,b,c,\n0,1.5,-2,3,\n1,4,0.25,600,\n",
    "pandas twice": ",Unnamed: 0,a,b,c\n0,0,1.5,-2,3\n1,1,4,0.25,600\n",
    "write.csv": '"","a","b","c"\n"Mazda, RX4",1.5,-2,3\n"2",4,0.25,600\n',
    "write.csv2": '"";"a";"b";"c"\n"1";1,5;-2;3\n"2";4;0,25;600\n',
    "write.table": '"a" "b" "c"\n"1" 1.5 -2 3\n"2" 4 0.25 600\n',
    "octave": OCTAVE + "matrix\n# rows: 2\n# columns: 3\n 1.5 -2 3\n 4 0.25 600\n\n\n",
}

WITH_KEYS = [
    ("day,c,a,b\nMon,3,1.5,-2\nTue,600,4,0.25\n", "columns: [a, B, c]"),
    ("Run 7\nday,a,b,c\nMon,1.5,-2,3\n,4,0.25,600\n", "columns: [1, 2, 3]"),
    ("a,b,c\n1.5,-2,3,first run\n4,0.25,600\n", "columns: [0, 1, 2]"),
    ("# t a b c\n0 1.5 -2 3\n1 4 0.25 600\n", "columns: [a, b, c]"),
    ('"a" "b" "c"\n"1" 1.5 -2 3\n"2" 4 0.25 600\n', "columns: [a, b, c]"),
    ("id;2020;2021;x\nA;1,5;-2;3\nB;4;0,25;600\n", "columns: ['2020', '2021', 3]"),
    ("0,1,2\n" + ROWS, "skip: 1"),
    (",2020,2021,2022\n0,1.5,-2,3\n1,4,0.25,600\n", "skip: 1"),
    ("2 3\na,b,c\n" + ROWS, "skip: 1, columns: [a, b, c]"),
    ("1.5 4\n-2 0.25\n3 600\n", "transpose: true"),
]


def read_all(bench: Bench, files: list[tuple[str, str]], kernel: str) -> list[Any]:
    """Reads each text with its keys, all in one run."""
    for number, (content, _) in enumerate(files):
        (bench.folder / f"{number}.txt").write_bytes(content.encode())
    items = ", ".join(f"{{file: {number}.txt, {keys}}}" for number, (_, keys) in enumerate(files))
    return [case["result"].tolist() for case in bench.cases(f"kernel: {kernel} | a: [{items}]")]


GEMM = "gemm | b: {values: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}"


def test_same_table(bench: Bench) -> None:
    files = [(content, "") for content in SAME_TABLE.values()] + WITH_KEYS
    for file, table in zip(files, read_all(bench, files, GEMM), strict=True):
        assert table == TABLE, file


SUMS = [
    ("1\nInf\n", "", math.inf),
    ("1.5\n-1.#INF00\n", "", -math.inf),
    ("1e-999\n5e-324\n", "", 5e-324),
    ("1,5\n2,25\n", "decimal: comma", 3.75),
    ("1,5\n2,25\n", "decimal: point", 33),
    ("1,5\n2,25\n", "separator: comma", 33),
    ("x,y\n1,5\n2,25\n", "", 33),
    ("1,5\n2,-25\n", "", -17),
    ("0,1\n2,3.5\n", "skip: 0", 6.5),
    (",0\n0,1.5\n1,2\n", "", 3.5),
    ("0\n1.5\n", "", 1.5),
    ("0;\n1,5;\n", "", 1.5),
    ("n = 2\n# data\n1.5\n2\n", "", 3.5),
    ("date,price\n2023-07-29,0.25\n2023-07-30,0.5\n", "name: price", 0.75),
    ("1,234.50\n12,000.75\n", "separator: none", 13235.25),
    ("1 234,50\n2 500,25\n", "separator: none", 3734.75),
    ("1 234,50\n2 500,25\n", "separator: space", 737.75),
    ("Betrag\n1.234,50\n2.500\n", "decimal: comma", 3734.5),
    ("1.234,50;1\u202f000\n1.000.000;0,5\n", "", 1002235),
    ('"1,234.50",1\n2,3.5\n', "", 1241),
    ("1'234.5\n1\n", "", 1235.5),
    ("1.125;2\n", "decimal: point", 3.125),
]


def test_sums(bench: Bench) -> None:
    totals = read_all(bench, [(content, keys) for content, keys, _ in SUMS], "sum")
    for (content, keys, expected), total in zip(SUMS, totals, strict=True):
        assert total == expected, (content, keys)


def test_random_tables_in_random_forms(bench: Bench) -> None:
    rng = random.Random(1)
    files, tables = [], []
    for _ in range(150):
        separator, mark = tuple(rng.choice([",.", ";.", ";,", "\t.", "\t,", "|.", " .", " ,"]))
        spelling = rng.choice(["{!r}", "{:.17g}", "{:.18e}", "{:+.20f}"])
        table = [[rng.gauss(0, 1e3) for _ in range(3)] for _ in range(rng.randint(1, 5))]
        rows = [[spelling.format(x).replace(".", mark) for x in row] for row in table]
        if separator != " " and rng.random() < 0.4:
            rows = [["", "x", "y", "z"]] + [[str(i), *row] for i, row in enumerate(rows)]
        elif rng.random() < 0.5:
            rows.insert(0, ["x1", "y", "z[m]"])
        lines = [separator.join(row) for row in rows]
        for extra in rng.sample(["", separator * 2, "# 1 2 3"], rng.randint(0, 3)):
            lines.insert(rng.randint(0, len(lines)), extra)
        titles = rng.sample(["Results", "Run 12, with the new solver, on GPUs"], rng.randint(0, 2))
        files.append((rng.choice(["\n", "\r\n", "\r"]).join(titles + lines), ""))
        tables.append(table)
    for file, read, table in zip(files, read_all(bench, files, GEMM), tables, strict=True):
        assert read == table, file


def test_what_was_left_out_or_rounded_is_noted(bench: Bench) -> None:
    (bench.folder / "a.txt").write_text("Results\n\n,value\n0,-nan\n\n1,1\n")
    (bench.folder / "b.txt").write_text(f"{2**53 + 1}\n{2**53}\n{-(10**30)}\n1e30\n")
    deck = "kernel: sum | a: [{file: [a.txt, b.txt]}, {values: [9_007_199_254_740_993, 2^60]}]"
    output = bench.output(deck)
    assert "a.txt: skipped 3 lines above the data" in output
    assert "a.txt: skipped 1 empty or comment line among the data" in output
    assert "a.txt: left out 1 unnamed column, as an index" in output
    assert "b.txt: converting to f64 changed 2 of its 4 values" in output
    assert "values: converting to f64 changed 1 of its 2 values" in output
    assert math.isnan(bench.cases(deck)[0]["result"])


REFUSALS = [
    ("1,2,3\n4,,6\n", "", "a.csv:2:3: a value is missing"),
    ("1,,3\n4,5,6\n", "", "a.csv:1:3: a value is missing"),
    (",5,6\n1,2,3\n", "", "a.csv:1:1: a value is missing"),
    ("1\t\t3\n4\t\t6\n", "", "a.csv:1:3: a value is missing"),
    ("a,b,c\n1,2,\n3,4,\n", "", "a.csv:2:5: a value is missing"),
    ('y\n""\n1.5\n', "", "a.csv:2:2: a value is missing"),
    ("1,2,3\n4,5\n", "", "a.csv:2:4: this row has 2 values, and line 1 has 3"),
    ("1 2\n3 4 5\n", "", "a.csv:2:5: this row has 3 values"),
    ("1.0\nerror\n2.0\n", "", "a.csv:2:1: 'error' is not a number"),
    ("1.0\n#N/A\n2.0\n", "", "a.csv:2:1: '#N/A'"),
    ("x;y\n1,5;2\n#NV;7,5\n", "", "a.csv:3:1: '#NV'"),
    ("5 %\n6 %\n", "", "a.csv:1:3: '%'"),
    ("1,2,3\n4,5,6\ntotal,7,9\n", "", "a.csv:3:1: 'total'"),
    ("1\n1e999\n", "", "a.csv:2:1: '1e999'"),
    # Lines above the data that could be data.
    ("1,NA,3\n4,5,6\n", "", "a.csv:1:3: 'NA' is not a number"),
    ("NA\n4\n", "", "give `skip: 1`"),
    ("1.2.3\n4\n", "", "a.csv:1:1: '1.2.3'"),
    ("v\nabout 12\n4\n", "", "a.csv:2:1: 'about'"),
    ("v\n\uff11\uff12\n4\n", "", "a.csv:2:1: "),
    ("5 kg\n4\n", "", "a.csv:1:3: 'kg'"),
    ("x,y\n1.5,2.5,first run\nx,y\n3.5,4.5\n", "", "a.csv:2:9: 'first run'"),
    ("1.0E+00-4.0E-02\n5.0E+00 4.0E-02\n", "", "a.csv:1:1: '1.0E+00-4.0E-02'"),
    ("y =\n\n  1.0e+03 *\n\n  1.2345  2.5000\n", "", "a.csv:3:3: MATLAB shows this as a factor"),
    ("a,1\nb,2\n", "", "If some columns are not data, give `columns`"),
    ("who,v\nBob,\nAl,5\n", "columns: [1]", "a.csv:2:5: a value is missing"),
    ("who,v\nBob,\nAl,5\n", "columns: [v]", "a.csv:2:5: a value is missing"),
    ("who,v\nAl,5\nSource: us\n", "columns: [v]", "a.csv:3:11: this row has no column 1"),
    # Two readings.
    ("who,v\nAl,5\nBo,6\nTotal,11\n", "columns: [v]", "a.csv:4:1: 'Total' may label a total"),
    ("1,5\n2,25\n", "", "`decimal: comma`"),
    ("1,2\n3,\n5,6\n", "", "`decimal: comma`"),
    ("2\n1,5\n", "", "a.csv:2:1: '1,5' may be one number"),
    ("Länge, m\n1,5\n2,5\n", "", "a.csv:2:1: '1,5' may be one number"),
    ("1,234.50\n12,000.75\n", "decimal: point", "`separator: none`"),
    ("1 234,50\n2 500,25\n", "decimal: comma", "`separator: space`"),
    ("1,234;5\n12,500;6\n", "", "thousands separator"),
    ("1.234;5\n12.500;6\n", "", "thousands separator"),
    ("1,5;2.125\n", "", "a.csv:1:5: '2.125' may have"),
    ("1,5;2.5\n", "", "a.csv:1:5: '2.5' has a decimal point"),
    ("0,1\n1.5,2.5\n", "", "`skip: 0` beside `file` to read it, or `skip: 1`"),
    ("a b\n1 1.5 2\n2 3.5 4\n", "", "a.csv:2:1: the first column counts the rows"),
    ('"1" 1.5\n"2" 3.5\n', "", "a.csv:1:2: the first column counts the rows"),
    (",y\n0.5,1\n", "", "a.csv:2:1: this column has no name"),
    # Keys that do not fit.
    ("a,b\n1,2\n", "columns: [c]", "no header that names 'c'; its first line is 'a,b'"),
    ("a,a\n1,2\n", "columns: [a]", "two columns are named 'a'"),
    ("a,b\n1,2\n", "columns: [2]", "a.csv:2:4: this row has no column 2"),
    ("a,b,c\nx,1,5\ny,1,234,5\n", "columns: [c]", "a.csv:3:9: this row has 4 values"),
    (OCTAVE + "double_range\n# base, limit, increment\n1 100 1\n", "", "`save -v7`"),
    (OCTAVE + "scalar\n1\n\n# name: B\n# type: scalar\n2\n", "", "a.csv:7:1: Octave's"),
    (OCTAVE + "matrix\n# rows: 2\n# columns: 2\n 1 2\n", "", "truncated"),
    (OCTAVE + "matrix\n# rows: 2\n 1\n 2\n 3\n", "", "a.csv: its header calls for 2 rows"),
    ("# nothing\n", "", "no numbers"),
    ("", "", "the file is empty"),
    ("1\0002\000", "", "UTF-8"),
]


@pytest.mark.parametrize(("content", "keys", "cause"), REFUSALS)
def test_no_value_is_dropped_or_guessed(bench: Bench, content: str, keys: str, cause: str) -> None:
    (bench.folder / "a.csv").write_text(content)
    assert cause in bench.refusal(f"kernel: sum | a: {{file: a.csv, {keys}}}")


def judge_texts(bench: Bench, exact: Any, texts: list[str], status: int) -> str:
    """Judges each text as the product of a column and 1."""
    np.save(bench.folder / "a.npy", np.reshape(exact, (-1, 1)))
    for number, text in enumerate(texts):
        (bench.folder / f"{number}.txt").write_text(text)
    files = [f"{number}.txt" for number in range(len(texts))]
    deck = f"kernel: matvec | a: {{file: a.npy}} | b: ones | judge: {{file: {files}}}"
    return bench.output(deck, status=status)


def test_honest_printing_keeps_its_allowance(bench: Bench) -> None:
    rng = np.random.default_rng(3)
    exact = [*(rng.normal(size=40) * 10.0 ** rng.integers(-6, 8, 40)), 0, 0.5000001, 3, 1e6 + 0.1]
    spellings = ["%g", "%.3g", "%.5g", "%.15g", "%.17g", "%.3f", "%.1f", "%f", "%.1e", "%r"]
    texts = ["\n".join(spelling % float(x) for x in exact) for spelling in spellings]
    texts.append("\n".join(repr(round(float(x), 4)) for x in exact))
    output = judge_texts(bench, exact, texts, status=0)
    assert output.count(".txt: correctly rounded") == len(texts)


def test_dropped_zeros_earn_no_allowance(bench: Bench) -> None:
    zeros = [f"{zero}\n{zero}" for zero in ("0", "0.0", "-0.", "0.000", "0e0", "0.000000e+00")]
    texts = [*zeros, "0.0412346\n0", "0.0412346\n0.03", "4e-02\n3e-02"]
    output = judge_texts(bench, [0.0412346, 0.0312346], texts, status=1)
    assert output.count(".txt: wrong") == len(texts)
    assert ".txt: wrong" in judge_texts(bench, [1.3, 2.4], ["1\n2"], status=1)


def test_a_number_in_a_deck_keeps_its_own_digits(bench: Bench) -> None:
    output = bench.output("kernel: sum | a: {values: [1000.25, 0.5]} | judge: [1_000.7, 1001]")
    assert "1_000.7: correctly rounded" in output and "1001: correctly rounded" in output
