import socket

import pytest

from tests.e2e.agents import AGENTS
from tests.e2e.mock_model import MockModel


@pytest.fixture
def model():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("real clients run only with loopback as their sole network: use `make e2e`")
    server = MockModel()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(params=AGENTS, ids=lambda agent: agent.__name__)
def agent(request, tmp_path, model):
    return request.param(tmp_path, model)
