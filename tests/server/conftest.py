import pytest


@pytest.fixture(scope="package")
def url(started):
    with started("serve", "--port", 0, "--jobs", 1) as server:
        yield server.greeting.split()[-1]
