"""Bad input gets status 2 and one message, with the place and the cause."""

import h5py
import pytest
from conftest import Bench

INTEGRAL = "kernel: integrate | n: 9 | interval: [0, 1]"
ALIASES = "".join(f"&l{i} [*l{i - 1}, *l{i - 1}], " for i in range(1, 60))

REFUSALS = [
    ("", "deck.yaml: the deck is empty"),
    ("n: 5", "deck.yaml:1: the deck needs a `kernel`"),
    (
        "kernel: sum | presicion: f32",
        "deck.yaml:2: unknown key 'presicion'; did you mean 'precision'",
    ),
    ("kernel: gem", "deck.yaml:1: kernel: unknown kernel 'gem'; did you mean 'gemm'"),
    ("kernel: sum | n: 1 | sum: | - exact | - khan", "deck.yaml:5: sum: unknown mode 'khan'; did"),
    (
        "kernel: sum | n: 1 | N: 2",
        "deck.yaml:3: n: this key is repeated; it is first given on line 2",
    ),
    ("kernel: sum | n: 1 | a: {pattern: ones, pattern: zeros}", "is repeated"),
    ("kernel: sum | n: [1, 2", "not valid YAML"),
    ("{kernel: sum, n: 1},", "deck.yaml:1: not valid YAML: a comma outside any list"),
    (",", "deck.yaml:1: not valid YAML"),
    ("kernel: sum | n:5", "a space"),
    ("kernel: sum | --- | n: 5", "one YAML document"),
    ("kernel: sum | n:", "deck.yaml:2: n: the value is missing"),
    ("kernel: sum | n: []", "the list is empty"),
    ("kernel: sum | n: -1", "'-1' is not a whole number from 0"),
    ("kernel: sum | n: 1.5", "not a whole number"),
    ("kernel: sum | n: 1,000", "has a comma"),
    ("kernel: sum | n: 10.000", "may have a point between thousands"),
    ("kernel: sum | a: {values: '1\t-2'}", "may be several numbers"),
    ("kernel: sum | n: [1,000]", "'1,000' may be one number, or several"),
    ("kernel: sum | n: [1,500, 2,500]", "'1,500' may be one number, or several"),
    ("kernel: sum | a: {values: [1,5, 2]}", "'1,5' may be one number, or several"),
    ("kernel: sum | a: {values: [1 -2]}", "'1 -2' may be several numbers, or a formula"),
    ("kernel: sum | a: {file: a.h5, missing: nan}", "unknown treatment 'nan'"),
    ("kernel: sum | n: 1e30", "not a whole number from 0 to 2^53"),
    ("kernel: sum", "needs the size `n`"),
    ("kernel: sum | n: 1 | k: 2", "deck.yaml:3: k: sum does not use this key; it is for gemm"),
    ("kernel: sum | n: 1 | sum: blas", "blas is for dot, matvec, gemm and spmv"),
    ("kernel: sum | n: 1 | backend: hip", "hip is not built into this miniapp"),
    ("kernel: sum | n: 1 | verify: maybe", "expected true or false"),
    ("kernel: sum | n: 1 | repeats: 0", "from 1 to"),
    ("kernel: sum | n: 1 | a: normel", "did you mean 'normal'"),
    ("kernel: sum | a: x.csv", "write {file: 'x.csv'}"),
    ("kernel: sum | a: [1, 2]", "write {values: [...]}"),
    ("kernel: sum | a: {file: gone.h5}", "deck.yaml:2: a: file: gone.h5: cannot open it: No such"),
    ("kernel: sum | a: {values: [[1, 2], [3]]}", "this row has 1 items, and the first has 2"),
    ("kernel: sum | a: {values: [1, [2]]}", "expected a number"),
    ("kernel: sum | n: 1 | a: {pattern: sparse, fraction: 75}", "from 0 to 1, not 75"),
    ("kernel: sum | n: 1 | a: {pattern: ones, bits: 3}", "does not go with ones"),
    ("kernel: sum | n: 1 | precision: f32 | a: {pattern: wide, exponents: 999}", "in f32"),
    (
        "kernel: gemm | a: {values: [[1, 2]]} | b: {values: [[1, 2]]}",
        "k is 2 from a (values, 1 x 2), but 1",
    ),
    ("kernel: sum | n: 3 | a: {values: [1, 2]}", "n is 3 from the deck, but 2"),
    ("kernel: matvec | b: {values: [[1, 2], [3, 4]]}", "to be a vector"),
    ("kernel: gemm | n: 2 | judge: 1", "the result of this gemm is 2 x 2"),
    ("kernel: gemm | n: 1e6", "TiB of memory on a node"),
    ("kernel: gemm | n: 1e15", "which no machine has"),
    ("kernel: integrate | n: 9", "integrate needs `integrand`"),
    (INTEGRAL + " | integrand: 2x", "deck.yaml:4: integrand: in '2x', at character 2"),
    (INTEGRAL + " | integrand: 1e300 * x | precision: f32", "too large for f32"),
    ("kernel: integrate | n: 9 | integrand: x | interval: [0, 1/0]", "must be finite"),
    ("kernel: integrate | n: 0 | integrand: x | interval: [0, 1]", "at least 1"),
    ("kernel: sum | n: 1 | #" + "x" * 2**20, "at most 1 MiB"),
    (INTEGRAL + " | integrand: " + "(" * 150 + "x" + ")" * 150, "at most 100 deep"),
    (f"kernel: gemm | n: &s {list(range(999))} | m: *s | k: *s", "at most 100000"),
    ("kernel: sum | a: {values: " + "[" * 50000 + "]" * 50000 + "}", "nest too deeply"),
    (f"kernel: sum | seed: [&l0 [1, 1], {ALIASES}1] | a: {{values: *l59}}", "at most"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_bad_decks(bench: Bench, text: str, cause: str) -> None:
    assert cause in bench.refusal(text)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--set", "sun=exact"], "did you mean 'sum'"),
        (["--set", "n"], "expected KEY=VALUE"),
        (["--set", "n=many"], "--set n: "),
        (["--set", "n=1", "--set", "n=2"], "set twice"),
        (["--force", "--resume"], "excludes"),
        (["--frobnicate"], "--frobnicate"),
        (["other.yaml"], "give one deck"),
        (["-o", "gone/out.h5"], "gone/out.h5: cannot write there"),
        (["-o", "deck.yaml", "--force"], "one of the inputs"),
        (["-o", "/dev/null", "--force"], "not a file to write"),
        (["-o", "same", "--csv", "same"], "two files"),
    ],
)
def test_bad_options(bench: Bench, words: list[str], cause: str) -> None:
    assert cause in bench.refusal("kernel: sum | n: 1", *words)


def test_only_judged_values_are_offered_a_precision(bench: Bench) -> None:
    values = "{values: 1, skip: 1}"
    assert bench.refusal(f"kernel: sum | a: {values}").endswith("takes values")
    assert bench.refusal(f"kernel: sum | n: 1 | judge: {values}").endswith("values and precision")


def test_what_only_resembles_a_bad_number(bench: Bench) -> None:
    totals = {"[0.5+100]": 100.5, "[1.5-100]": -98.5, "[1 - 2, 2 * -3]": -7, "[-1-2]": -3}
    totals |= {"[1,2,30]": 33, "[[1,0], [0,1]]": 2, "[1,2,3, 4]": 10, "[1.5,0.5, 1d1]": 12}
    operands = ", ".join(f"{{values: {values}}}" for values in totals)
    cases = bench.cases(f"kernel: sum | a: [{operands}]")
    assert [case["result"] for case in cases] == list(totals.values())


def test_a_deck_may_hold_a_million_values_and_no_more(bench: Bench) -> None:
    rows = f"&row {[1] * 1000}" + ", *row" * 999
    assert bench.result(f"kernel: sum | a: {{values: [{rows}]}}") == 10**6
    assert "at most 1000000" in bench.refusal(f"kernel: sum | a: {{values: [{rows}, *row]}}")


def test_bad_commands(bench: Bench) -> None:
    assert "give a deck" in bench.run(status=2).stderr
    assert "did you mean 'compare'" in bench.run("compair", "a", "b", status=2).stderr
    assert "gone.yaml: cannot read" in bench.run("gone.yaml", status=2).stderr


def test_many_ranks_print_one_message(bench: Bench) -> None:
    assert "did you mean" in bench.refusal("kernel: summ", ranks=3)
    assert "of memory" in bench.refusal("kernel: gemm | n: 1e6", ranks=3)


def test_damage_that_only_the_last_rank_meets(bench: Bench) -> None:
    path = bench.folder / "a.h5"
    with h5py.File(path, "w") as file:
        data = file.create_dataset("a", data=range(40000), chunks=(1000,), compression="gzip")
        last_chunk = data.id.get_chunk_info(39).byte_offset
    with path.open("r+b") as raw:
        raw.seek(last_chunk)
        raw.write(b"\xff" * 64)
    message = bench.refusal("kernel: sum | a: {file: a.h5}", ranks=3)
    assert "a.h5:a: cannot read it" in message and "on rank 2" in message
