"""Tests of the Python package that need neither Triton nor PyTorch."""

import ctypes
import os
import struct
from pathlib import Path
from types import SimpleNamespace

import pytest

from warpscope.pytorch.extensions import with_script_lines
from warpscope.triton_kernels import description, replicas

cuda = ctypes.CDLL("libcuda.so.1")
STORE = 15  # the store
CALL = 16  # its caller

# In the form that Triton gives: the store is in a function of Triton's own, called from one of the user's.
PTX = f"""
.version 8.0
.target sm_80
.address_size 64
.visible .entry fill(.param .u64 fill_param_0, .param .u32 fill_param_1)
{{
    .reg .b32 %r<3>;
    .reg .b64 %rd<3>;
    .loc 1 {CALL} 0   // test_package.py:{CALL}:0
$L__func_begin0:
    ld.param.b64 %rd0, [fill_param_0];
    ld.param.b32 %r1, [fill_param_1];
    mov.u32 %r0, %tid.x;
    mul.lo.u32 %r2, %r0, %r1;
    mad.wide.u32 %rd1, %r2, 4, %rd0;
    .loc 2 50 4   // standard.py:50:4 @[ test_package.py:{STORE}:0 @[ test_package.py:{CALL}:0 ] ]
    st.global.b32 [%rd1], %r1;
    ret;
}}
    .file 1 "{__file__}"
    .file 2 "/packages/triton/language/standard.py"
"""


def cubin_with(records):
    """An ELF file with only its sections' names and .nv.info."""
    names = b"\0.nv.info\0"
    header = struct.pack("<40xQ10xHHH", 64, 64, 2, 0)
    sections = struct.pack("<I20xQQ24x", 0, 192, len(names)) + struct.pack("<I20xQQ24x", 1, 202, len(records))
    return header + sections + names + records


@pytest.fixture(scope="module")
def fill():
    block = SimpleNamespace(name="BLOCK", num=2, is_constexpr=True)
    source = SimpleNamespace(signature={"out": "*i32", "step": "i32", "BLOCK": "constexpr"}, constants={(2,): 32},
                             fn=SimpleNamespace(params=[block]))
    cubin = cubin_with(struct.pack("<BBH", 3, 0x5F, 9) + struct.pack("<BBHII", 4, 0x2F, 8, 1, 77))
    kernel = SimpleNamespace(name="fill", src=source, metadata=None, asm={"ptx": PTX, "cubin": cubin})
    module, function, memory = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    assert cuda.cudaMalloc(ctypes.byref(memory), ctypes.c_size_t(4 * 1024)) == 0
    ptx = description.described_ptx(kernel, Path("/packages/triton"))
    assert cuda.cuInit(0) == 0 and cuda.cuModuleLoadData(ctypes.byref(module), ptx.encode()) == 0
    assert cuda.cuModuleGetFunction(ctypes.byref(function), module, b"fill") == 0

    def launch(step, blocks=1):
        value = ctypes.c_int(step)
        arguments = (ctypes.c_void_p * 2)(ctypes.addressof(memory), ctypes.addressof(value))
        assert cuda.cuLaunchKernel(function, blocks, 1, 1, 32, 1, 1, 0, None, arguments, None) == 0

    return launch


def test_a_report_answers_as_in_cpp(warpscope, fill):
    report = warpscope.launch(fill, step=1)
    assert report.has_no_errors() and report.has_no_warnings_or_errors()
    assert report.has_no_bank_conflicts() and report.has_no_divergence() and report.occupancy_at_least(30)
    assert report.sectors_per_request_at_most(4) and not report.sectors_per_request_at_most(3)
    assert report.registers_at_most(77) and not report.registers_at_most(76)
    assert report.local_bytes_at_most(0) and report.microseconds_at_most(50) and not report.microseconds_at_most(0.1)
    assert "no budget 'max-typos'" in str(report.keeps_budget("max-typos", 1))
    assert report.launches() == 1 and report.occupancy() == 37.5
    assert report.counter("global_store_sectors", STORE) == 4
    assert "kernel fill<BLOCK=32>" in report.text() and '"triton"' in report.json()
    with pytest.raises(ValueError):
        report.counter("typos")


def test_an_observed_error_is_at_the_users_line_in_their_terms(warpscope, fill):
    report = warpscope.launch(fill, 34)
    [finding] = report.findings()
    assert (finding.kind, finding.file, finding.line) == ("out-of-bounds", __file__, STORE)
    assert "`out[1054]`" in finding.message
    assert report.has_finding("out-of-bounds", CALL) and not report.has_finding("data-race")
    assert "mask=" in report.has_no_errors().explanation


def test_equal_stores_are_the_compilers_affair_only_within_a_block(warpscope, fill):
    assert warpscope.launch(fill, 0).has_no_warnings_or_errors()
    assert warpscope.launch(fill, 1, blocks=2).has_finding("same-value-race")


def test_a_report_is_not_read_early(warpscope):
    with warpscope.observe() as report, pytest.raises(RuntimeError):
        report.has_no_errors()
    assert not report.has_no_divergence(), "no kernel ran"


def test_a_trial_has_findings_but_no_costs(warpscope, fill):
    with warpscope.observe() as report:
        cuda.warpscopeSetTrial(1)
        fill(34)
        cuda.warpscopeSetTrial(0)
    assert report.has_finding("out-of-bounds") and report.launches() == 0


def test_unobserved(warpscope, fill):
    fill(34 if "UNOBSERVED" in os.environ else 1)


def test_descriptors_and_tuples_take_several_parameters():
    def names(kind, has_tensor_maps):
        return [name for name, _ in description.parameters_of("a", kind, has_tensor_maps)]

    assert names(("*fp32", "constexpr", ("i32",)), False) == ["a[0]", "a[2][0]"]
    assert names("tensordesc<fp16[64]>", True) == ["a", "a.shape[0]", "a.strides[0]"]
    assert len(names("tensordesc<fp16[64, 32]>", False)) == 10
    assert [description.element_bytes(kind) for kind in ("*bf16", "*fp8e4nv", "*i1", "i64")] == [2, 1, 1, 0]


@pytest.mark.parametrize("other_use, harmless", [
    ("tt.store %q, %sum : !tt.ptr<f32>", True),
    ("tt.store %tile, %wide : tensor<128x!tt.ptr<f32>, #blocked>", False),
    ("scf.if %sum {", False)])
def test_an_update_in_place_is_harmless_unless_replicas_use_the_value(other_use, harmless):
    ttgir = f"""
    %old = tt.load %p : !tt.ptr<f32> loc(#loc3)
    %sum = arith.addf %old, %one : f32 loc(#loc1)
    %wide = tt.splat %sum : f32 -> tensor<128xf32, #blocked> loc(#loc1)
    tt.store %p, %sum : !tt.ptr<f32> loc(#loc2)
    {other_use}
#loc1 = loc("a.py":5:18)
#loc2 = loc("a.py":6:16)
#loc3 = loc("old"(#loc1))
"""
    assert list(replicas.harmless_updates(ttgir)) == [((5, 18), (6, 16))] * harmless


def test_code_from_strings_gets_the_scripts_lines(tmp_path):
    script = tmp_path / 'a "b".py'
    script.write_text('head = r"""\n#define A \\\n  1\n"""\nbody = """int x;\nint y;"""\n')
    place = '"' + str(script).replace('"', '\\"') + '"'
    assert with_script_lines("\n#define A \\\n  1\nint made;\nint x;\nint y;", [str(script)], "ext").split("\n") == [
        '#line 1 "<ext>"', "", f"#line 2 {place}", "#define A \\", "  1", '#line 4 "<ext>"', "int made;",
        f"#line 5 {place}", "int x;", "int y;"]
    assert with_script_lines("int z;\n", [str(script)], "ext") == "int z;\n"
