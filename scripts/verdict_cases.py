"""Random problems for measure-verdicts, each with honest results and planted bugs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any
Random = np.random.Generator


@dataclass
class Result:
    name: str
    values: Array
    is_bug: bool = False
    cause: str = ""  # a pattern that a true cause of the bug matches
    is_yardstick: bool = False  # for how far honest rounding moves a result


@dataclass
class Problem:
    name: str
    deck: list[str]
    operands: dict[str, Array]
    dtype: Any
    exact: Array
    results: list[Result]


def pick(random: Random, items: Any) -> Any:
    items = list(items)
    return items[random.integers(len(items))]


def draw_size(random: Random, least: int, most: int) -> int:
    size = np.exp(random.uniform(np.log(least), np.log(most)))
    return int(pick(random, [size, 2 ** int(np.log2(size)), float(f"{size:.0e}")]))


DATA: dict[str, Callable[[Random, tuple[int, ...]], Array]] = {
    "normal": lambda random, shape: random.normal(size=shape),
    "uniform": lambda random, shape: random.random(shape),
    "lognormal": lambda random, shape: random.lognormal(0, 1, shape),
    "offset": lambda random, shape: 1 + random.normal(size=shape) / 100,
    "constant": lambda random, shape: np.full(shape, random.uniform(0.05, 1)),
    "integers": lambda random, shape: random.integers(-3, 10, shape).astype(float),
    "sparse": lambda random, shape: random.normal(size=shape) * (random.random(shape) < 0.3),
    "wave": lambda random, shape: np.sin(
        np.linspace(0, random.uniform(3, 60), np.prod(shape)) + 1
    ).reshape(shape),
    "decaying": lambda random, shape: random.uniform(1, 2, shape) / np.arange(1, shape[-1] + 1),
}


# Sums along the last axis, in the terms' own type.


def loop(terms: Array) -> Array:
    return np.cumsum(terms, axis=-1)[..., -1]


def grouped(terms: Array, width: int) -> Array:
    """Rows of `width` terms, the last filled with zeros."""
    padding = [(0, 0)] * (terms.ndim - 1) + [(0, -terms.shape[-1] % width)]
    return np.pad(terms, padding).reshape(*terms.shape[:-1], -1, width)


def blocks(terms: Array, threads: int) -> Array:
    return grouped(terms, -(-terms.shape[-1] // threads))


def lanes(terms: Array, count: int) -> Array:
    return loop(grouped(terms, count).swapaxes(-1, -2))


def tree(terms: Array) -> Array:
    while terms.shape[-1] > 1:
        terms = loop(grouped(terms, 2))
    return terms[..., 0]


def honest_sums(random: Random, terms: Array) -> Iterator[tuple[str, Array]]:
    threads = int(pick(random, [2, 3, 4, 6, 8, 12, 16, 28, 56, 100]))
    width = int(pick(random, [4, 8, 16, 32]))
    tile = int(pick(random, [64, 128, 256, 500, 1024]))
    yield "NumPy", np.sum(terms, axis=-1)
    yield "loop", loop(terms)
    yield "backward loop", loop(terms[..., ::-1])
    yield "tree", tree(terms)
    yield f"{threads} threads", loop(random.permuted(loop(blocks(terms, threads)), axis=-1))
    yield f"{threads} ranks in turn", tree(lanes(terms, threads))
    yield f"{width} lanes", tree(lanes(terms, width))
    yield f"{threads} threads of {width} lanes", loop(tree(lanes(blocks(terms, threads), width)))
    yield f"tiles of {tile} and atomics", loop(random.permuted(tree(grouped(terms, tile)), axis=-1))
    yield "atomics", loop(random.permuted(terms, axis=-1))
    yield "wide accumulator", np.sum(terms, axis=-1, dtype=np.longdouble).astype(terms.dtype)


def results_from_terms(
    random: Random, terms: Array, finish: Callable[[Array], Array]
) -> list[Result]:
    """The honest sums, and the bugs that need only the terms."""
    results = [
        Result(name, finish(sum_), is_yardstick=True) for name, sum_ in honest_sums(random, terms)
    ]
    results.append(Result("sorted loop", finish(loop(np.sort(terms, axis=-1)))))
    n = terms.shape[-1]
    add = pick(random, [loop, tree])
    index = np.arange(n)
    threads = int(random.integers(2, 9))
    share = np.array_split(index, threads)[random.integers(threads)]
    lost = "only the first|without term|never written"
    for name, kept, cause in [
        ("last term lost", index < n - 1, lost),
        ("first term lost", index > 0, lost),
        ("one term lost", index != random.integers(n), lost),
        ("remainder lost", index < n - n % pick(random, [4, 32, 256]), lost),
        ("last 5% lost", index < n * 0.95, lost),
        ("one thread lost", ~np.isin(index, share), lost),
        ("every other term lost", index % 2 == 0, lost + "|divided by 2"),
        ("updates lost in a race", random.random(n) > 0.02, lost),
    ]:
        results.append(Result(name, finish(add(terms * kept)), True, cause))
    right = finish(add(terms))
    for name, values, cause in [
        ("a term added twice", finish(add(terms) + terms[..., n // 2]), ""),
        ("never written", right * 0, "never written"),
        ("wrong sign", -right, "sign"),
        ("reduced twice", right * right.dtype.type(threads), "times"),
        ("stale accumulator", right + np.abs(right).max() / right.dtype.type(7.3), ""),
    ]:
        results.append(Result(name, values, True, cause))
    return results


def narrowed(values: Array, digits: int, cuts: bool = False) -> Array:
    fraction, exponent = np.frexp(values.astype(float))
    scaled = np.ldexp(fraction, digits)
    whole = np.trunc(scaled) if cuts else np.rint(scaled)
    return np.ldexp(whole, exponent - digits).astype(values.dtype)


def lost_digits(a: Array, b: Array, multiply: Callable[[Array, Array], Array]) -> Iterator[Result]:
    for name, digits, cuts, cause in [
        ("operands through a float", 24, False, "f32 accuracy"),
        ("TF32 operands", 11, False, "TF32"),
        ("operands cut to TF32", 11, True, "TF32"),
        ("bf16 operands", 8, False, "bf16"),
    ]:
        if digits <= np.finfo(a.dtype).nmant:
            values = multiply(narrowed(a, digits, cuts), narrowed(b, digits, cuts))
            yield Result(name, values, True, cause + "|every value is exactly")
    for digits, cause in [(24, "f32 accuracy"), (8, "bf16")]:
        if digits <= np.finfo(a.dtype).nmant:
            yield Result(f"result in {digits} bits", narrowed(multiply(a, b), digits), True, cause)


def misplaced(random: Random, a: Array, b: Array) -> Iterator[Result]:
    right = a @ b
    place = np.arange(right.size).reshape(right.shape)
    spoiled = place == random.integers(right.size)
    for name, values, cause in [
        ("a in the other layout", a.ravel().reshape(a.shape, order="F") @ b, "-major"),
        ("result in the other layout", right.T.reshape(right.shape), "-major"),
        ("launch too small", right * (place < right.size * 3 // 4), "never written|onward"),
        ("rows shifted", np.roll(right, 1, axis=0), ""),
        ("one element 3% off", np.where(spoiled, right * right.dtype.type(1.03), right), "onward"),
        ("one NaN", np.where(spoiled, right.dtype.type("nan"), right), "NaN"),
    ]:
        yield Result(name, values, True, cause)


def draw_product(random: Random, kernel: str, dtype: Any, most_terms: int) -> Problem:
    data = pick(random, DATA)
    m = draw_size(random, 4, 48) if kernel in ("matvec", "gemm") else 1
    n = draw_size(random, 4, 48) if kernel == "gemm" else 1
    k = draw_size(
        random, 8, min(most_terms // (m * n), 3000 if dtype == np.float16 else most_terms) + 8
    )
    a = DATA[data](random, (m, k)).astype(dtype)
    b = DATA[data](random, (n, k)).astype(dtype).T if kernel != "sum" else np.ones((k, 1), dtype)
    shape = {"gemm": (m, n), "matvec": (m,)}.get(kernel, (1,))
    results = results_from_terms(random, a[:, None] * b.T, lambda sums: sums)
    results.append(Result("OpenBLAS", a @ b, is_yardstick=True))
    results.append(Result("einsum", np.einsum("ik,kj", a, b), is_yardstick=True))
    results += lost_digits(a, b, np.matmul)
    if m > 1:
        results += misplaced(random, a, b)
    for result in results:
        result.values = result.values.reshape(shape)
    operands = {"a": a if m > 1 else a[0], "b": b if n > 1 else b[:, 0]}
    if kernel == "sum":
        del operands["b"]
    exact = np.sum(a.astype(np.longdouble)[:, None] * b.T, axis=-1).reshape(shape)
    deck = [f"kernel: {kernel}"] + ["precision: f64"] * (dtype == np.float64)
    name = f"{kernel} of {data} {np.dtype(dtype)}, {m} x {n} x {k}"
    return Problem(name, deck, operands, dtype, exact, results)


INTEGRANDS: dict[str, Callable[[Array], Array]] = {
    "4 / (1 + x*x)": lambda x: 4 / (1 + x * x),
    "exp(-x*x)": lambda x: np.exp(-x * x),
    "sin(x)": np.sin,
    "x * cos(5 * x)": lambda x: x * np.cos(5 * x),
    "sqrt(1 + x)": lambda x: np.sqrt(1 + x),
    "log(2 + x)": lambda x: np.log(2 + x),
}


def draw_integral(random: Random, dtype: Any, most_terms: int) -> Problem:
    text = pick(random, INTEGRANDS)
    f = INTEGRANDS[text]
    low, high = pick(random, [(0, 1), (0, 3), (0.5, 2.25), (1, 6)])
    n = draw_size(random, 16, most_terms)

    def points(offset: float, count: int = n, kind: Any = dtype) -> Array:
        return kind(low) + (np.arange(count).astype(kind) + kind(offset)) * (
            kind(high - low) / kind(n)
        )

    h = dtype(high - low) / dtype(n)
    x = points(0.5)
    edges = f(points(0, n + 1))
    launch = 2 ** int(np.log2(n - 1))
    add = pick(random, [loop, tree])
    results = results_from_terms(random, f(x), lambda total: total * h)
    results.append(Result("loop of f(x) * h", loop(f(x) * h), is_yardstick=True))
    stepped = np.cumsum(np.r_[x[:1], np.full(n - 1, h)])
    results.append(Result("x += h", loop(f(stepped)) * h))
    for name, values, cause in [
        ("left rule", add(edges[:-1]) * h, "left rule"),
        ("right rule", add(edges[1:]) * h, "right rule"),
        ("trapezoid rule", add(edges[:-1] + edges[1:]) * h / dtype(2), "trapezoid"),
        ("a point too many", add(f(points(0.5, n + 1))) * h, "too many"),
        ("points left as x", add(np.r_[f(x[:launch]), x[launch:]]) * h, "evaluated"),
        ("x never reloaded", add(f(x[np.arange(n) % (launch // 4)])) * h, ""),
        ("integrand in f32", add(f(x.astype(np.float32)).astype(dtype)) * h, "f32 accuracy"),
    ]:
        results.append(Result(name, values, True, cause))
    exact = np.sum(f(points(0.5, kind=np.longdouble))) * (high - low) / n
    precision = "f32" if dtype == np.float32 else "f64"
    deck = ["kernel: integrate", f"integrand: {text}", f"interval: [{low}, {high}]"]
    deck += [f"n: {n}", f"precision: {precision}"]
    name = f"{text} on [{low}, {high}], {precision}, n = {n}"
    return Problem(name, deck, {}, dtype, exact, results)


def draw_problem(random: Random, most_terms: int) -> Problem:
    kernel = pick(random, ["sum", "dot", "matvec", "gemm", "integrate"])
    dtype = pick(random, [np.float32, np.float32, np.float64, np.float64, np.float16])
    if kernel == "integrate":
        return draw_integral(random, np.float32 if dtype == np.float16 else dtype, most_terms)
    return draw_product(random, kernel, dtype, most_terms)
