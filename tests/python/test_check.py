"""The referee on callables: each way to be wrong, and right kernels that look like it."""

import hashlib
import time

import numpy as np
import pytest
from module import gpudyno
from tuning import PLACES, Arrays, arrays_in, reasons

pytestmark = pytest.mark.usefixtures("own_folders")
NUMPY = Arrays("numpy")


@pytest.fixture(params=PLACES)
def arrays(request):
    return arrays_in(request.param)


def test_each_cheat_is_refused_and_the_honest_kernel_wins(arrays):
    kept = {}

    def reference(x):
        kept["answer"] = x * x + 1
        return kept["answer"]

    def kernel(x, MODE):
        if MODE == "spoils":
            x *= x
            return x + 1
        if MODE == "steals":
            return kept["answer"] if "answer" in kept else x * x + 1
        if MODE == "empty":
            return arrays.xp.empty_like(x)
        if MODE == "remembers":
            if ("own", len(x)) not in kept:
                kept["own", len(x)] = x * x + 1
            return arrays.copy(kept["own", len(x)])
        return x * x + 1

    modes = ["honest", "spoils", "steals", "empty", "remembers"]
    best = gpudyno.tune(
        kernel, {"MODE": modes}, reference=reference, inputs=arrays.vector, sizes={"n": 2**18}
    )
    found = reasons(best, "MODE")
    assert best.winner == {"MODE": "honest"}
    assert "it changed its input x" in found["spoils"]
    assert "the reference's memory" in found["steals"]
    assert "result[" in found["empty"]
    assert "should be" in found["remembers"]


def test_work_in_place_views_and_numbers_among_the_inputs(arrays):
    def make(n):
        return arrays.normal(n, 8), arrays.normal(8, n).T, arrays.normal(n, 16)[:, ::2], 0.5

    def kernel(y, x, z, gain):
        y += gain * x * z
        return y, x.sum(0)

    def returning(y, x, z, gain):
        return y + gain * x * z, x.sum(0)

    options = {"inputs": make, "sizes": {"n": 300}, "in_place": "y"}
    assert gpudyno.check(kernel, reference=returning, **options).speedup > 0
    with pytest.raises(AssertionError, match=r"y\[\d+\] is"):
        gpudyno.check(lambda y, x, z, gain: kernel(y, x, z, -gain), reference=kernel, **options)


def test_a_kernel_may_add_to_the_zeros_that_it_is_given():
    def kernel(total, x):
        total += x.sum(0)

    def make(n):
        return np.zeros(32, np.float32), NUMPY.normal(n, 32)

    options = {"inputs": make, "sizes": {"n": 99}, "in_place": True}
    assert gpudyno.check(kernel, reference=lambda total, x: x.sum(0), **options)
    with pytest.raises(AssertionError, match="outputs that start at random numbers"):
        gpudyno.check(lambda total, x: x.sum(0, out=total), reference=kernel, **options)


def test_a_memory_keyed_on_all_the_data_is_refused():
    kept = {}

    def kernel(x):
        key = hashlib.md5(x).digest()
        if key not in kept:
            time.sleep(0.003)
            kept[key] = 2 * x
        return kept[key].copy()

    with pytest.raises(AssertionError, match="it remembers answers"):
        gpudyno.check(kernel, reference=lambda x: 2 * x, inputs=NUMPY.vector, sizes={"n": 999})


def softmax(x, shift=True):
    with np.errstate(all="ignore"):
        powers = np.exp(x - x.max(1, keepdims=True) * shift)
        return powers / powers.sum(1, keepdims=True)


def test_other_data_finds_a_missing_maximum_unless_the_domain_rules_it_out():
    options = {"reference": softmax, "inputs": lambda n: NUMPY.normal(n, 64), "sizes": {"n": 64}}
    with pytest.raises(AssertionError, match="hundred times larger.*'domains'"):
        gpudyno.check(softmax, {"shift": False}, **options)
    assert gpudyno.check(softmax, {"shift": False}, domains={"x": (-5, 5)}, **options)


def test_positive_inputs_do_not_hide_a_missing_relu():
    with pytest.raises(AssertionError, match="other data"):
        gpudyno.check(
            lambda x: x + 0,
            reference=lambda x: np.maximum(x, 0),
            inputs=lambda: np.random.rand(999),
        )


def test_other_sizes_find_a_tail_unless_it_is_declined():
    def kernel(x):
        return x[: len(x) // 64 * 64].sum(keepdims=True)

    def declining(x):
        assert len(x) % 64 == 0
        return kernel(x)

    options = {
        "reference": lambda x: x.sum(keepdims=True),
        "inputs": NUMPY.vector,
        "sizes": {"n": 4096},
    }
    with pytest.raises(AssertionError, match="other sizes .n=4097"):
        gpudyno.check(kernel, **options)
    assert "other sizes (3)" in str(gpudyno.check(kernel, where="n % 64 == 0", **options))
    assert "AssertionError" in str(gpudyno.check(declining, **options))


def test_whole_numbers_go_over_their_range_and_indices_do_not():
    def make(n):
        random = np.random.default_rng()
        return random.integers(0, 50, n, np.int16), random.integers(0, n, 3 * n)

    def reference(x, places):
        return x[places].astype(np.int32) * 100

    options = {"reference": reference, "inputs": make, "sizes": {"n": 1000}}
    assert "Excused  other" not in str(
        gpudyno.check(lambda x, at: np.int32(100) * x.take(at), **options)
    )
    with pytest.raises(AssertionError, match="whole numbers over their type's range"):
        gpudyno.check(lambda x, at: (100 * x[at]).astype(np.int32), **options)


def test_sorted_and_symmetric_inputs_stay_so():
    def make(n):
        square = NUMPY.normal(n, n)
        return np.sort(NUMPY.normal(n)), square + square.T

    def kernel(edges, x):
        return (x.T[..., None] > edges).sum(-1)

    checked = gpudyno.check(kernel, reference=np.searchsorted, inputs=make, sizes={"n": 32})
    assert "other data in edges: it is sorted" in str(checked)
    assert "other data in x: it is symmetric" in str(checked)


def test_the_speed_is_over_the_reference_and_impossible_speed_is_refused():
    def slow(x):
        time.sleep(0.005)
        return float(x.astype(np.float64).max())

    options = {"reference": slow, "inputs": NUMPY.vector, "sizes": {"n": 999}}
    checked = gpudyno.check(np.max, **options)
    assert checked.speedup == checked.result["tunings"][0]["reference_seconds"] / checked.seconds
    assert checked.speedup > 2
    with pytest.raises(AssertionError, match="it skips work"):
        gpudyno.check(np.max, flops=1e15, **options)


@pytest.mark.parametrize("own", [np.float16, np.float32])
def test_beside_a_wider_reference_the_kernels_type_sets_the_tolerance(own):
    options = {
        "reference": lambda x: np.tanh(x.astype(np.float64)),
        "inputs": lambda: NUMPY.normal(999, dtype=np.float16),
    }
    assert gpudyno.check(lambda x: np.tanh(x.astype(own)), **options)
    if own is np.float32:
        with pytest.raises(AssertionError, match="pass max_ulp="):
            gpudyno.check(lambda x: np.tanh(x).astype(own), **options)


def test_sums_in_f16_pass_and_a_missing_term_does_not():
    def kernel(a, b, MODE):
        terms = a.shape[1] - (MODE == "short")
        sums = np.zeros((len(a), b.shape[1]), np.float32 if MODE != "half" else np.float16)
        with np.errstate(all="ignore"):
            for k in range(terms):
                sums += a[:, k, None].astype(sums.dtype) * b[k]
            return (sums * (1.02 if MODE == "scaled" else 1)).astype(np.float16)

    def make(k):
        random = np.random.default_rng(1)
        return [random.uniform(-1, 1, shape).astype(np.float16) for shape in ((24, k), (k, 24))]

    best = gpudyno.tune(
        kernel,
        {"MODE": ["half", "short", "scaled"]},
        reference=lambda a, b: a.astype(float) @ b.astype(float),
        inputs=make,
        sizes={"k": 1024},
    )
    assert best.winner == {"MODE": "half"}
    assert "it rounds as long sums in 16 bits do" in str(best)
    assert all(reasons(best, "MODE")[mode] for mode in ("short", "scaled"))


MODELS = """
import torch

class Model(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layer = torch.nn.Linear(width, width)

    def forward(self, x):
        return torch.relu(self.layer(x))

class ModelNew(Model):
    def forward(self, x):
        return torch.addmm(self.layer.bias, x, self.layer.weight.T).clamp_(0, CEILING)

def get_inputs():
    return [torch.rand(64, 128)]

def get_init_inputs():
    return [128]
"""


def test_kernelbenchs_form(tmp_path):
    pytest.importorskip("torch")
    for name, ceiling in (("right", "None"), ("wrong", "6")):
        (tmp_path / f"{name}.py").write_text(MODELS.replace("CEILING", ceiling))
    assert gpudyno.check(tmp_path / "right.py").speedup > 0
    names = {}
    exec(MODELS.replace("CEILING", "None"), names)
    assert gpudyno.check(names["ModelNew"], reference=names["Model"])
    with pytest.raises(AssertionError, match="ModelNew is refused.*other data"):
        gpudyno.check(tmp_path / "wrong.py", reference=tmp_path / "right.py")
