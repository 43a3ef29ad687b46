import pytest

from llmtui.gate.processes.session import Session
from llmtui.gate.switch import Switch
from tests.gate.spy import Spy


@pytest.fixture
def spy():
    with Spy() as running:
        yield running


@pytest.fixture
def switch(folders):
    return Switch(folders)


@pytest.fixture
def session(store, folders, spy):
    """A session that relays all three providers to the spy."""
    with Session(store, inherited=spy.variables) as opened:
        yield opened


@pytest.fixture
def variables(session):
    """What the session's child named "child" would find in its environment."""
    return session.environment("child")
