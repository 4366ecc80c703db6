"""Operands from binary files, Matrix Market, and the public files with known answers."""

import gzip
import os
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from conftest import Bench

MATRIX = np.arange(35.0).reshape(7, 5) - 9
Writer = Callable[[Path, Any], object]


def write_hdf5(path: Path, array: Any, **options: Any) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("group/a", data=array, **options)


def gzipped(write: Writer) -> Writer:
    def write_and_pack(path: Path, array: Any) -> None:
        write(path.with_suffix(""), array)
        path.write_bytes(gzip.compress(path.with_suffix("").read_bytes()))

    return write_and_pack


WRITERS: dict[str, Writer] = {
    "a.h5": write_hdf5,
    "chunked.h5": lambda p, a: write_hdf5(p, a.astype(">i2"), chunks=(2, 3), compression="gzip"),
    "a.npy": np.save,
    "fortran.npy": lambda p, a: np.save(p, np.asfortranarray(a, ">f4")),
    "v4.mat": lambda p, a: scipy.io.savemat(p, {"a": a}, format="4"),
    "v5.mat": lambda p, a: scipy.io.savemat(p, {"note": "text", "a": a.astype("i4")}),
    "v6.mat": lambda p, a: scipy.io.savemat(p, {"note": "text", "a": a}),
    "v7.mat": lambda p, a: scipy.io.savemat(p, {"a": a}, do_compression=True),
    "sparse.mat": lambda p, a: scipy.io.savemat(p, {"a": scipy.sparse.csc_matrix(a)}),
    "ascii.mat": np.savetxt,
    "array.mtx": scipy.io.mmwrite,
    "coordinate.mtx": lambda p, a: scipy.io.mmwrite(p, scipy.sparse.coo_matrix(a)),
    "sparse4.mat": lambda p, a: scipy.io.savemat(p, {"a": scipy.sparse.csr_matrix(a)}, format="4"),
    "struct.mat": lambda p, a: scipy.io.savemat(p, {"s": {"note": "text", "t": {"a": a}}}),
    "a.npz": np.savez,
    "compressed.npz": np.savez_compressed,
    "a.mtx.gz": gzipped(scipy.io.mmwrite),
    "a.h5.gz": gzipped(write_hdf5),
}


def read_back(bench: Bench, name: str, columns: int, ranks: int = 0) -> Any:
    identity = np.eye(columns, dtype=int).tolist()
    text = f"kernel: gemm | a: {{file: {name}}} | b: {{values: {identity}}} | layout: [right, left]"
    right, left = bench.cases(text, ranks=ranks)
    assert right["digest"] == left["digest"]
    return left["result"]


@pytest.mark.parametrize("name", WRITERS)
def test_indices_stay_logical_on_a_grid_of_ranks(bench: Bench, name: str) -> None:
    WRITERS[name](bench.folder / name, MATRIX)
    assert np.array_equal(read_back(bench, name, 5, ranks=4), MATRIX)


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "ascii.mat"])
def test_truncated_files_are_refused(bench: Bench, name: str) -> None:
    path = bench.folder / name
    WRITERS[name](path, MATRIX)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    message = bench.refusal(f"kernel: sum | a: {{file: {name}}}")
    assert name in message and "truncated" in message


@pytest.mark.parametrize("compressed", [False, True])
def test_a_matlab_variable_that_claims_too_much_is_refused(bench: Bench, compressed: bool) -> None:
    path = bench.folder / "a.mat"
    scipy.io.savemat(path, {"a": MATRIX})
    header, variable = path.read_bytes()[:128], path.read_bytes()[128:]
    wider = variable.replace(struct.pack("ii", 7, 5), struct.pack("ii", 7, 6), 1)
    damaged = {"is 7 x 6, and holds 35 values": wider}
    if compressed:
        packed = {cause: zlib.compress(plain) for cause, plain in damaged.items()}
        packed["ends early"] = zlib.compress(variable[:-16])
        first_value, other = struct.pack("d", -9), struct.pack("d", -8)
        packed["incorrect data check"] = zlib.compress(variable, 0).replace(first_value, other)
        damaged = {cause: struct.pack("ii", 15, len(z)) + z for cause, z in packed.items()}
    for cause, first in damaged.items():
        path.write_bytes(header + first + variable.replace(b"a", b"b"))
        assert cause in bench.refusal("kernel: sum | a: {file: a.mat, name: a}")


def test_a_matlab_stream_needs_no_end(bench: Bench) -> None:
    path = bench.folder / "a.mat"
    scipy.io.savemat(path, {"a": MATRIX})
    packer = zlib.compressobj()
    packed = packer.compress(path.read_bytes()[128:]) + packer.flush(zlib.Z_SYNC_FLUSH)
    path.write_bytes(path.read_bytes()[:128] + struct.pack("ii", 15, len(packed)) + packed)
    assert bench.result("kernel: sum | a: {file: a.mat}") == MATRIX.sum()


@pytest.mark.parametrize("name", ["a.h5", "a.npy", "v4.mat", "v7.mat", "array.mtx"])
def test_complex_data_is_refused(bench: Bench, name: str) -> None:
    WRITERS[name](bench.folder / name, MATRIX * 1j)
    assert "complex" in bench.refusal(f"kernel: sum | a: {{file: {name}}}")


@pytest.mark.parametrize("name", ["a.h5", "a.npy"])
def test_every_real_type(bench: Bench, name: str) -> None:
    types = ["?", "u1", "i1", ">u2", "i4", ">i8", "u8", "f2", ">f2", "f4", ">f8", "g"]
    for number, kind in enumerate(types):
        WRITERS[name](bench.folder / f"{number}{name}", np.array([1, 0, 1, 1], kind))
    files = [f"{number}{name}" for number in range(len(types))]
    cases = bench.cases(f"kernel: sum | a: {{file: {files}}}")
    assert [case["result"] for case in cases] == [3] * len(types)
    assert [case["precision"] == "f32" for case in cases] == [kind == "f4" for kind in types]


def test_any_rank_is_taken_in_row_major_order(bench: Bench) -> None:
    array = np.random.default_rng(1).integers(-9, 9, (7, 11, 53, 131)).astype(float)
    np.save(bench.folder / "f.npy", np.asfortranarray(array))
    write_hdf5(bench.folder / "c.h5", array)
    for name in ("f.npy", "c.h5"):
        result = bench.result(f"kernel: dot | a: {{file: {name}}} | b: index", ranks=3)
        assert result == array.ravel() @ np.arange(array.size)


def test_batches_lead_except_in_matlab(bench: Bench) -> None:
    random = np.random.default_rng(2)
    a, x = random.integers(-9, 9, (4, 2, 3)), random.integers(-9, 9, (4, 3))
    np.save(bench.folder / "x.npy", x)
    scipy.io.savemat(bench.folder / "a.mat", {"a": a.transpose(1, 2, 0)})
    result = bench.result("kernel: matvec | a: {file: a.mat} | b: {file: x.npy}", ranks=2)
    assert np.array_equal(result, np.einsum("bij,bj->bi", a, x))


def test_rows_and_columns_serve_as_vectors_and_names_are_listed(bench: Bench) -> None:
    arrays = {"A": MATRIX, "row": np.ones((1, 5)), "column": np.ones((5, 1))}
    scipy.io.savemat(bench.folder / "v.mat", arrays)
    text = "kernel: matvec | a: {file: v.mat, name: A} | b: {file: v.mat, name: [row, column]}"
    assert all(np.array_equal(case["result"], MATRIX.sum(1)) for case in bench.cases(text))
    for name in ("", ", name: B"):
        assert "'A', 'row' and 'column'" in bench.refusal(f"kernel: sum | a: {{file: v.mat{name}}}")


def test_a_conversion_that_changes_values_is_announced(bench: Bench) -> None:
    np.save(bench.folder / "a.npy", np.array([2**53 + 1, 2**53, 2**60 + 2**36 + 1]))
    assert "to f64 changed 2 of its 3 values" in bench.output("kernel: sum | a: {file: a.npy}")
    np.save(bench.folder / "a.npy", np.array([2**60 + 2**36 + 1]))
    assert bench.result("kernel: sum | a: {file: a.npy} | precision: f32") == 2**60 + 2**37
    assert "changed" not in bench.output("kernel: sum | a: {values: [0.5]} | precision: f32")


def test_fields_of_structs_and_members_of_archives(bench: Bench) -> None:
    problem = {"title": "text", "A": scipy.sparse.csc_matrix(MATRIX), "aux": {"b": [1, 2.5]}}
    scipy.io.savemat(bench.folder / "a.mat", {"Problem": problem}, do_compression=True)
    np.savez(bench.folder / "a.npz", A=MATRIX, b=[1, 2.5])
    operands = "[{file: a.mat, name: [Problem.A, Problem.aux.b]}, {file: a.npz, name: [A, b]}]"
    assert [case["result"] for case in bench.cases(f"kernel: sum | a: {operands}")] == [
        280,
        3.5,
    ] * 2
    message = bench.refusal("kernel: sum | a: {file: a.mat, name: Problem}")
    assert "'Problem.A' and 'Problem.aux.b'" in message
    assert "'A' and 'b'" in bench.refusal("kernel: sum | a: {file: a.npz}")
    assert "for text tables" in bench.refusal("kernel: sum | a: {file: a.npz, name: A, skip: 1}")


def test_an_archive_is_checked_and_leaves_nothing_behind(bench: Bench) -> None:
    (bench.folder / "a.gz").write_bytes(gzip.compress(b"1.5\n2.5\n", compresslevel=0))
    np.savez(bench.folder / "a.npz", np.frombuffer(b"1.5\n2.5\n", "u1"))
    scratch = bench.folder / "scratch"
    scratch.mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    for name in ("a.gz", "a.npz"):
        deck = bench.deck(f"kernel: sum | a: {{file: {name}}}")
        bench.run(deck, "--force", env=environment)
        path = bench.folder / name
        path.write_bytes(path.read_bytes().replace(b"2.5", b"3.5"))
        assert "damaged" in bench.run(deck, "--force", status=2, env=environment).stderr
    assert not list(scratch.glob("miniapp*"))


def test_a_format_that_is_not_read_is_named(bench: Bench) -> None:
    with scipy.io.netcdf_file(bench.folder / "a.nc", "w") as file:
        file.createDimension("x", 1)
    assert "`nccopy -k nc4" in bench.refusal("kernel: sum | a: {file: a.nc}")


@pytest.mark.parametrize("name", ["a.h5", "fortran.npy", "v6.mat"])
def test_transpose_swaps_the_axes_of_each_matrix(bench: Bench, name: str) -> None:
    batch = np.random.default_rng(4).integers(-9, 9, (3, 4, 5)).astype(float)
    WRITERS[name](bench.folder / name, batch.transpose(1, 2, 0) if "mat" in name else batch)
    np.save(bench.folder / "x.npy", batch[:, :, 0])
    deck = f"kernel: matvec | a: {{file: {name}, transpose: true}} | b: {{file: x.npy}}"
    assert np.array_equal(
        bench.result(deck, ranks=2), np.einsum("bji,bj->bi", batch, batch[:, :, 0])
    )


def test_long_doubles_of_either_machine(bench: Bench) -> None:
    values = [1, 2.5, 0, -1 / 3, 1e-300]

    def encoded(x: float, is_x87: bool) -> bytes:
        fraction, exponent = np.frexp(abs(x))
        top = (x < 0) << 15 | (int(exponent) + 16382 if x else 0)
        bits = int(fraction * 2**53)
        # x87's padding holds whatever was there before.
        word = (
            (0x7FFD1234 << 80 | top << 64 | bits << 11)
            if is_x87
            else top << 112 | bits % 2**52 << 60
        )
        return word.to_bytes(16, "little")

    files = []
    for count in (2, len(values)):
        for is_x87 in (False, True):
            files.append(f"{count}{is_x87}.npy")
            path = bench.folder / files[-1]
            np.save(path, np.zeros((count, 1), "<c16"))
            header = path.read_bytes()[: -16 * count].replace(b"<c16", b"<f16")
            path.write_bytes(header + b"".join(encoded(x, is_x87) for x in values[:count]))
    cases = bench.cases(f"kernel: matvec | a: {{file: {files}}} | b: ones")
    assert [case["result"].tolist() for case in cases] == [values[:2]] * 2 + [values] * 2


def test_paths_are_relative_to_the_deck(bench: Bench) -> None:
    (bench.folder / "sub").mkdir()
    np.save(bench.folder / "sub/a.npy", MATRIX)
    (bench.folder / "sub/d.yaml").write_text("kernel: sum\na: {file: a.npy}\n")
    assert " 280 " in bench.run("sub/d.yaml").stdout


BANNER = "%%MatrixMarket matrix "


def test_skew_symmetry(bench: Bench) -> None:
    (bench.folder / "a.mtx").write_text(BANNER + "array real skew-symmetric\n3 3\n1\n2\n3\n")
    assert read_back(bench, "a.mtx", 3).tolist() == [[0, -1, -2], [1, 0, -3], [2, 3, 0]]


def test_repeated_entries_add_as_in_scipy(bench: Bench) -> None:
    rng = np.random.default_rng(5)
    entries = zip(rng.integers(3, 5, 40), rng.integers(1, 4, 40), rng.normal(size=40), strict=True)
    lines = "".join(f"{i} {j} {float(x)!r}\n" for i, j, x in entries)
    for symmetry in ("general", "symmetric"):
        (bench.folder / "a.mtx").write_text(f"{BANNER}coordinate real {symmetry}\n4 4 40\n{lines}")
        expected = scipy.io.mmread(bench.folder / "a.mtx").toarray()
        assert np.array_equal(read_back(bench, "a.mtx", 4), expected)
    assert "of those additions rounded" in bench.output("kernel: sum | a: {file: a.mtx}")


def test_vectors(bench: Bench) -> None:
    (bench.folder / "a.mtx").write_text("%%MatrixMarket vector array real general\n3\n1\n0\n4\n")
    (bench.folder / "b.mtx").write_text(
        "%%MatrixMarket vector coordinate real general\n3 2\n3 4\n1 1\n"
    )
    cases = bench.cases("kernel: dot | a: {file: [a.mtx, b.mtx]} | b: {values: [1, 10, 100]}")
    assert [case["result"] for case in cases] == [401, 401]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("coordinate real general\n2 2 1\n3 1 5\n", "a.mtx:3:1: '3' is not an integer from 1 to 2"),
        ("coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n", "along with its mirror image"),
        ("coordinate real general\n2 2 1\n1 1 5\n2 2 6\n", "only 1 entries"),
        ("coordinate real general\n9 9 1000000000000\n1 1 5\n", "truncated"),
        ("array real general\n9000000000 9000000000\n1\n", "no file can hold"),
    ],
)
def test_bad_matrix_market(bench: Bench, text: str, cause: str) -> None:
    (bench.folder / "a.mtx").write_text(BANNER + text)
    assert cause in bench.refusal("kernel: sum | a: {file: a.mtx}")


DATA = Path(os.environ.get("SAMESUM_DATA", "/nonexistent")).resolve()
public = pytest.mark.skipif(not DATA.is_dir(), reason="SAMESUM_DATA names no folder")


@public
@pytest.mark.parametrize(
    ("name", "total"),
    [
        ("nist/NumAcc2.txt", 1201.2),
        ("nist/NumAcc4.txt", 10010000200.2),
        ("nist/Michelso.txt", 29985.24),
        ("nist/Lew.txt", -35487),
        ("mtx/LFAT5.mtx", 12581499.907366201),
        ("mtx/west0479.mtx", -1750540.0748997678),
        ("mtx/jagmesh7.mtx", 7450),
        ("mtx/full_symmetric.mtx", 282.2043402194977),
        ("mat/matjl_v7_array.mat, name: empty", 0),
        ("mat/matjl_v7.3_array.mat, name: empty", 0),
        ("mat/test3dmatrix_6.1_SOL2.mat", 300),
        ("mat/testhdf5_7.4_GLNX86.mat, name: testdouble", 28.274333882308138),
    ],
)
def test_public_sums(bench: Bench, name: str, total: float) -> None:
    assert bench.result(f"kernel: sum | a: {{file: {DATA}/{name}}}") == total


@public
def test_public_arrays(bench: Bench) -> None:
    for name, naive in (("NumAcc2", 1201.199999999989), ("NumAcc4", 10010000200.200098)):
        text = f"kernel: sum | sum: naive | a: {{file: {DATA}/nist/{name}.txt}}"
        assert bench.result(text) == naive and "skipped 60 lines" in bench.output(text)
    row_sums = "kernel: matvec | b: ones | a: {{file: {}/mtx/{}.mtx}}".format
    assert bench.result(row_sums(DATA, "LFAT5"))[0] == -91.89648
    assert bench.result(row_sums(DATA, "west0479"))[-1] == 1.83890061119
    for version in ("v7", "v7.3"):
        name = f"{DATA}/mat/matjl_{version}_array.mat, name: a2x2"
        assert read_back(bench, name, 2).tolist() == [[1, 3], [4, 2]]
    classes = [f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)]
    names = [*classes, "single", "double", "logical"]
    text = f"kernel: sum | a: {{file: {DATA}/mat/matjl_v7.3_simple.mat, name: {names}}}"
    assert [case["result"] for case in bench.cases(text)] == [1] * len(names)
    pages = f"kernel: matvec | b: ones | a: {{file: {DATA}/mat/test3dmatrix_6.1_SOL2.mat}}"
    assert bench.result(pages)[0].tolist() == [1 + 3 + 5, 2 + 4 + 6]
    for kind in ("big_endian_fortran", "little_endian_standard"):
        text = f"kernel: dot | b: index | a: {{file: {DATA}/npy/example_f64_{kind}.npy}}"
        assert bench.result(text) == sum(i * i for i in range(24))
    complex_data = f"kernel: sum | a: {{file: {DATA}/mat/testcomplex_7.4_GLNX86.mat}}"
    assert "the data is complex" in bench.refusal(complex_data)
