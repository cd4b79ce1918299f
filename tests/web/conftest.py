"""A real server on a free loopback port, with the real index and a scripted chat model."""

import socket
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
import uvicorn
from support.library import scripted_library
from support.scripted import ScriptedModel

from vidence.library.api import core_of
from vidence.web.app import create_app


@pytest.fixture(scope="session")
def loaded_models(tmp_path_factory):
    """Loading them takes longer than all the tests, so every library shares this one's."""
    return scripted_library(tmp_path_factory.mktemp("home"), None, listener="none")


@pytest.fixture
def serve(tmp_path, loaded_models):
    """`serve(model, token)` starts a server. Its questions take the `uniform` strategy, which is one call."""

    def start(model=None, token=None):
        library = loaded_models.with_settings(home=tmp_path / "home")
        core = core_of(library)
        core.backends[core.settings.model] = model or ScriptedModel()
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        config = uvicorn.Config(create_app(library, token, "uniform"), log_level="warning", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        client = stack.enter_context(httpx.Client(base_url=url, timeout=300, trust_env=False))
        return SimpleNamespace(url=url, client=client, library=library, home=core.settings.home)

    with ExitStack() as stack:
        yield start
