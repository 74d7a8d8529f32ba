"""Compiled callables that a script hands to tune() and check() as they are."""

import subprocess
import sysconfig

import pytest
from tuning import start_script

pytestmark = pytest.mark.usefixtures("own_folders")

# As pybind11's, its function is bound to a capsule, and it does not enter sys.modules by itself.
EXTENSION = """
#include <Python.h>
static PyObject* scale(PyObject* self, PyObject* x) {
  return PyObject_CallMethod(x, "__mul__", "i", FACTOR);
}
static PyMethodDef method = {"scale", scale, METH_O, NULL};
static int fill(PyObject* module) {
  PyObject* record = PyCapsule_New(&method, NULL, NULL);
  PyObject* function = PyCFunction_NewEx(&method, record, PyModule_GetNameObject(module));
  return PyModule_AddObject(module, "scale", function);
}
static PyModuleDef_Slot slots[] = {{Py_mod_exec, fill}, {0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "scaling", NULL, 0, NULL, slots};
PyMODINIT_FUNC PyInit_scaling(void) { return PyModuleDef_Init(&definition); }
"""

WITH_EXTENSION = """
import importlib.util, numpy as np, gpudyno

spec = importlib.util.spec_from_file_location("scaling", "built here/scaling.so")
module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
scale = module.scale
del module
print("saved:", gpudyno.find_tuned(scale, defaults={"none": 1}))
gpudyno.tune(scale, {}, reference=lambda x: x + x, inputs=lambda: np.random.rand(1000))
print("saved:", gpudyno.find_tuned(scale))
"""


def test_a_bare_extension_function_is_tuned_and_known_by_its_build(tmp_path):
    (tmp_path / "built here").mkdir()
    (tmp_path / "scaling.c").write_text(EXTENSION)

    def output_with(factor):
        flags = ["-shared", "-fPIC", f"-DFACTOR={factor}", "-I", sysconfig.get_path("include")]
        subprocess.run(
            ["cc", *flags, "scaling.c", "-o", "built here/scaling.so"], cwd=tmp_path, check=True
        )
        return start_script(tmp_path, WITH_EXTENSION).communicate(timeout=100)[0]

    assert output_with(2) == "saved: {'none': 1}\nsaved: {}\n"
    rebuilt = output_with(3)
    assert rebuilt.startswith("saved: {'none': 1}\n")
    assert "no configuration of scale is right" in rebuilt


# The back end miscompiles on request, so a worker that ran the eager code would pass it.
WITH_TORCH = """
import sys, torch, gpudyno

def backend(graph, inputs, options):
    off = options["off"] * torch._dynamo.config.capture_scalar_outputs
    return lambda *arguments: [one + off for one in graph(*arguments)]

def gain():
    return GAIN

def wave(x):
    return gain() * x.sin()

class Wave(torch.nn.Module):
    def forward(self, x):
        return wave(x)

def compiled(off):
    options = {"backend": backend, "options": {"off": off}}
    if sys.argv[1] == "in place":
        model = Wave()
        model.compile(**options)
        return model
    if sys.argv[1] == "builtin":
        sine = torch.compile(torch.sin, **options)
        return lambda x: GAIN * sine(x)
    eager = wave if sys.argv[1] == "function" else torch.nn.Sequential(Wave())
    return torch.compile(eager, fullgraph=True, **options)

GAIN = 2
torch._dynamo.config.capture_scalar_outputs = True
for off in (0, 1):
    try:
        gpudyno.check(compiled(off), reference=wave, inputs=lambda: torch.randn(1000))
        print("right")
    except gpudyno.WrongKernelError as error:
        print("wrong" if "should be" in str(error) else error)
"""


@pytest.mark.parametrize("form", ["function", "module", "in place", "builtin"])
def test_what_torch_compile_makes_is_checked_with_its_options(tmp_path, form):
    pytest.importorskip("torch")
    assert start_script(tmp_path, WITH_TORCH, form).communicate(timeout=300)[0] == "right\nwrong\n"


MANY_COMPILATIONS = """
import torch, gpudyno

@torch.compile(backend="eager")
def twice(x, MODE):
    return (2 if torch.compiler.is_compiling() else 3) * x if MODE != "" else x

add = torch.ops.aten.add.Tensor
best = gpudyno.tune(twice, {"MODE": list("abcdefghijkl")}, reference=lambda x: add(x, x),
                    inputs=lambda: torch.randn(1000))
print(sum("reason" in one for one in best.result["measurements"]))
"""


def test_no_configuration_falls_back_to_eager_code(tmp_path):
    pytest.importorskip("torch")
    assert start_script(tmp_path, MANY_COMPILATIONS).communicate(timeout=300)[0] == "0\n"
