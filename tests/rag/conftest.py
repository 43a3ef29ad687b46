import pytest

from llmtui.rag import Repository
from tests.rag.support import SHOP, commit, write


@pytest.fixture
def repository(project, folders):
    return Repository(project, folders)


@pytest.fixture
def shop(project, repository):
    """A committed and indexed repository."""
    write(project, SHOP)
    commit(project)
    repository.build()
    return repository
