"""HDF5 operands that are more than a plain dataset: sources, netCDF, filters, MATLAB and Octave."""

import fcntl
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest
from conftest import Bench

MATRIX = np.arange(6.0).reshape(2, 3) + 1


def write(path: Path, data: Any, attrs: dict[str, Any] | None = None, **options: Any) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("x", data=data, **options).attrs.update(attrs or {})


def write_virtual(path: Path, sources: list[str], part: Any = Ellipsis) -> None:
    layout = h5py.VirtualLayout((len(sources), 3), "f8")
    for row, source in enumerate(sources):
        layout[row] = h5py.VirtualSource(source, "x", (3,) if part is Ellipsis else (6,))[part]
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("x", layout)


def write_raw(path: Path, raw: str) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("x", (3,), "f8", external=[(raw, 8, 24)])


def sums(bench: Bench, operand: str) -> list[float]:
    return [case["result"] for case in bench.cases(f"kernel: sum | a: {operand}")]


def test_every_source_is_read_and_none_is_replaced(bench: Bench) -> None:
    folder = bench.folder / "sub"
    folder.mkdir()
    np.arange(4.0).tofile(folder / "x.bin")
    write_raw(folder / "raw.h5", "x.bin")
    write_raw(folder / "from_here.h5", "sub/x.bin")
    write(folder / "plain.h5", [10.0, 20, 30])
    write_virtual(folder / "virtual.h5", ["from_here.h5", "plain.h5"])
    for name, target in (("near.h5", "far.h5"), ("far.h5", "virtual.h5")):
        with h5py.File(folder / name, "w") as file:
            file["x"] = h5py.ExternalLink(target, "x")
    files = "[sub/raw.h5, sub/from_here.h5, sub/plain.h5, sub/near.h5]"
    operands = f"[{{file: {files}}}, {{file: sub/raw.h5, name: x}}]"
    assert sums(bench, operands) == [6, 6, 60, 66, 6]
    with (folder / "plain.h5").open() as held_by_a_writer:
        fcntl.flock(held_by_a_writer, fcntl.LOCK_EX)
        assert sums(bench, "{file: sub/virtual.h5}") == [66]
    for name in ("far.h5", "virtual.h5", "plain.h5", "from_here.h5", "x.bin"):
        words = ("-o", f"sub/{name}", "--force")
        assert "one of the inputs" in bench.refusal("kernel: sum | a: {file: sub/near.h5}", *words)


def test_a_missing_or_short_source_is_refused(bench: Bench) -> None:
    folder = bench.folder
    write(folder / "good.h5", [1.0, 2, 3])
    write(folder / "short.h5", [1.0, 2])
    h5py.File(folder / "empty.h5", "w").close()
    np.arange(3.0).tofile(folder / "x.bin")
    write_raw(folder / "cut.h5", "x.bin")
    write_raw(folder / "no_raw.h5", "gone.bin")
    write_virtual(folder / "no_file.h5", ["good.h5", "gone.h5"])
    write_virtual(folder / "no_dataset.h5", ["empty.h5"])
    write_virtual(folder / "whole.h5", ["short.h5"])
    write_virtual(folder / "part.h5", ["good.h5"], np.s_[2:5])
    write_virtual(folder / "nested.h5", ["cut.h5"])
    write_virtual(folder / "loop.h5", ["loop.h5"])
    with h5py.File(folder / "link.h5", "w") as file:
        file["x"] = h5py.ExternalLink("gone.h5", "x")
    causes = {
        "cut": "x.bin, which is truncated: it has 24 bytes of 32",
        "no_raw": "gone.bin, which is missing",
        "no_file": "its source gone.h5:x is missing",
        "no_dataset": "its source empty.h5:x is missing",
        "whole": "its source short.h5:x is 2, which is not the size it had",
        "part": "its source good.h5:x is 3",
        "nested": "truncated",
        "loop": "each other's sources",
        "link": "'x' is a link to a file or an array that is missing",
    }
    for name, cause in causes.items():
        assert cause in bench.refusal(f"kernel: sum | a: {{file: {name}.h5}}"), name


def test_packed_values_are_unpacked_in_the_type_of_their_scale(bench: Bench) -> None:
    stored = np.random.default_rng(1).integers(-30000, 30000, (50, 1), dtype="i2")
    for kind in (np.float32, np.float64):
        scale, offset = kind(0.01), kind(273.15)
        write(bench.folder / "a.h5", stored, {"scale_factor": scale, "add_offset": offset})
        read = bench.result("kernel: matvec | a: {file: a.h5} | b: ones", ranks=2)
        assert np.array_equal(read, stored[:, 0].astype(kind) * scale + offset)
    write(bench.folder / "a.h5", np.array([-56, 1], "i1"), {"_Unsigned": "true"})
    assert sums(bench, "{file: a.h5}") == [201]


MARKED: list[tuple[Any, dict[str, Any], dict[str, Any], float]] = [
    ([1, -9999, 2.5], {"_FillValue": -9999.0}, {}, 3.5),
    ([1, np.nan, 2.5], {"_FillValue": np.nan}, {}, 3.5),
    (np.array([1, 1e20, 2.5], "f4"), {"missing_value": [-1, 1e20]}, {}, 3.5),
    ([1, 9.969209968386869e36, 2.5], {}, {"fillvalue": 9.969209968386869e36}, 3.5),
    ([1, 101, 2], {"valid_range": [0, 100]}, {}, 3),
    (np.array([2, -1, 4], "i2"), {"_FillValue": -1, "scale_factor": 0.5, "add_offset": 10}, {}, 23),
]


@pytest.mark.parametrize(("data", "attrs", "options", "total"), MARKED)
def test_fill_values_need_the_key(
    bench: Bench, data: Any, attrs: dict[str, Any], options: dict[str, Any], total: float
) -> None:
    write(bench.folder / "a.h5", data, attrs, **options)
    write(bench.folder / "clean.h5", data[::2], attrs, **options)
    message = bench.refusal("kernel: sum | a: {file: a.h5}")
    assert "element (1)" in message and "`missing: zero`" in message
    operands = "[{file: a.h5, missing: zero}, {file: clean.h5}, {file: a.h5, missing: keep}]"
    zeroed, clean, kept = sums(bench, operands)
    assert zeroed == clean == total and kept != total


def test_lzf_and_bitfields(bench: Bench) -> None:
    noise = np.random.default_rng(2).integers(0, 2**40, 1000)
    write(bench.folder / "a.h5", np.arange(1000.0), compression="lzf", chunks=(300,), shuffle=True)
    write(bench.folder / "b.h5", noise, compression="lzf", fletcher32=True)
    with h5py.File(bench.folder / "c.h5", "w") as file:
        for name, kind, stored in (
            ("b8", h5py.h5t.STD_B8LE, "u1"),
            ("b32", h5py.h5t.STD_B32BE, ">u4"),
        ):
            dataset = h5py.h5d.create(file.id, name.encode(), kind, h5py.h5s.create_simple((3,)))
            dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([1, 0, 200], stored), kind)
    operands = "[{file: [a.h5, b.h5]}, {file: c.h5, name: [b8, b32]}]"
    assert sums(bench, operands) == [499500, noise.sum(), 201, 201]


def matrices(bench: Bench, operand: str) -> list[Any]:
    deck = f"kernel: gemm | a: {operand} | b: {{values: {np.eye(3, dtype=int).tolist()}}}"
    return [case["result"].tolist() for case in bench.cases(deck)]


def test_octave_says_that_it_wrote_the_file(bench: Bench) -> None:
    with h5py.File(bench.folder / "a.h5", "w") as file:
        for name, kind in (("A", b"matrix"), ("r", b"double_range"), ("s/value/B", b"matrix")):
            file.create_group(name).attrs["OCTAVE_NEW_FORMAT"] = np.uint8(1)
            file[f"{name}/type"] = np.bytes_(kind)
            file[f"{name}/value"] = MATRIX.T
        file["fortran"] = MATRIX.T
    operands = (
        "[{file: a.h5, name: [A, A/value, s.B]}, {file: a.h5, name: fortran, transpose: yes}]"
    )
    assert matrices(bench, operands) == [MATRIX.tolist()] * 4
    assert "`save -v7`" in bench.refusal("kernel: sum | a: {file: a.h5, name: r/value}")


def test_matlab_7_3(bench: Bench) -> None:
    path = bench.folder / "a.mat"
    with h5py.File(path, "w", userblock_size=512) as file:
        file["A"] = file["s/B"] = MATRIX.T
        file["s/S/data"] = MATRIX.T.ravel()
        file["s/S/ir"] = np.array([0, 1] * 3, "u8")
        file["s/S/jc"] = np.array([0, 2, 4, 6], "u8")
        file["s/S"].attrs["MATLAB_sparse"] = np.uint64(2)
        file["word"] = np.array([[104], [105]], "u2")
        classes = {"A": "double", "s": "struct", "s/B": "double", "s/S": "double", "word": "char"}
        for name, kind in classes.items():
            file[name].attrs["MATLAB_class"] = np.bytes_(kind)
    with path.open("r+b") as raw:
        raw.write(b"MATLAB 7.3 MAT-file")
    operands = "[{file: a.mat}, {file: a.mat, name: [A, s.B, s.S]}]"
    assert matrices(bench, operands) == [MATRIX.tolist()] * 4
    assert "'A', 's.B' and 's.S'" in bench.refusal("kernel: sum | a: {file: a.mat, name: word}")
