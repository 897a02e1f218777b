"""Tensors compute as NumPy's arrays do, for every dtype and any strides."""

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from acl_py.dtypes import ALL
from tests.array_api.against_numpy import PROGRAMS, check


@pytest.mark.long
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.__name__)
def test_a_program_gives_numpy_s_bits_or_its_kind_of_error(program, request):
    @seed(request.config.getoption("seed"))
    @settings(max_examples=600, deadline=None, database=None, suppress_health_check=[*HealthCheck])
    @given(st.data())
    def run(data):
        check(data.draw, *program(data.draw, st.sampled_from(ALL)))

    run()
