import os

import pytest

from homes import HOMES

# JAX would otherwise take most of a GPU that other frameworks share.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ["JAX_ENABLE_X64"] = "true"
os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"


@pytest.fixture(params=[pytest.param(home, marks=[pytest.mark.gpu] * home.needs_gpu, id=home.name) for home in HOMES])
def home(request):
    return request.param


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param
