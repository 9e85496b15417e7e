import sys

from samples import ROOT, run


def test_a_stage_that_loads_triton_ends_in_silence():
    assert run(sys.executable, "-c", "import pipeline, torch._dynamo", cwd=ROOT) == ""
