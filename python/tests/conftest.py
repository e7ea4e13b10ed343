import os

# PoCL then offers two devices. It reads this when it is first used.
os.environ.setdefault("POCL_DEVICES", "pthread pthread cpu cpu")

import pytest
from hypothesis import HealthCheck, settings
from support import IS_THOROUGH

import perch

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100 if IS_THOROUGH else 25,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    if not IS_THOROUGH:
        left_out = [item for item in items if item.get_closest_marker("thorough")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


@pytest.fixture
def two_devices():
    if len(perch.devices()) < 2:
        pytest.skip("needs two devices")
    return perch.devices()[0], perch.devices()[-1]


@pytest.fixture
def cpu():
    if perch.devices()[-1].is_gpu:
        pytest.skip("needs a CPU device")
    return perch.devices()[-1]
