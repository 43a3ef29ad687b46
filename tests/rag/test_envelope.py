import json
import os
from collections import namedtuple
from datetime import UTC, datetime

import jsonschema
import pytest

from llmtui.rag import (
    ERROR_CODES,
    IndexStatus,
    RagResult,
    RagToolMeta,
    Repository,
    check_file_mtime_guard,
    error_result,
    fallback_result,
    ok_result,
)
from tests.rag.support import SCHEMA, validate, write
from tests.support import REPOSITORY

pytestmark = pytest.mark.rag_freshness

FIELDS = {
    "repo": "shop",
    "index_state": "fresh",
    "last_indexed_at": "2025-11-16T10:00:00Z",
    "last_indexed_commit": None,
    "schema_version": "1.0",
}
STATUS = IndexStatus(**FIELDS)


def test_meta_always_writes_its_six_keys():
    assert RagResult(RagToolMeta()).to_dict() == {
        "meta": {
            "status": "OK",
            "error_code": None,
            "message": None,
            "source": "RAG_GRAPH",
            "freshness_state": "UNKNOWN",
            "index_status": None,
        },
        "items": [],
    }


def test_last_error_is_written_only_when_set():
    assert RagToolMeta(index_status=STATUS).to_dict()["index_status"] == FIELDS
    assert IndexStatus(**FIELDS, last_error="full").to_dict() == FIELDS | {"last_error": "full"}


def test_items_are_serialised_by_to_dict_then_asdict_then_left_alone():
    Pair = namedtuple("Pair", "left right")

    class Both(Pair):
        def to_dict(self):
            return {"both": True}

    items = ok_result(["text", 1, Pair(1, 2), Both(1, 2)]).to_dict()["items"]
    assert items == ["text", 1, {"left": 1, "right": 2}, {"both": True}]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (ok_result([], index_status=STATUS), ("OK", "RAG_GRAPH", "FRESH", None)),
        (fallback_result([], index_status=STATUS), ("FALLBACK", "LOCAL_FALLBACK", "STALE", None)),
        (
            error_result(error_code="INVALID_QUERY", message="empty", index_status=STATUS),
            ("ERROR", "NONE", "UNKNOWN", "INVALID_QUERY"),
        ),
    ],
)
def test_helpers(result, expected):
    meta = result.meta
    assert (meta.status, meta.source, meta.freshness_state, meta.error_code) == expected
    assert meta.index_status == STATUS
    validate(json.loads(json.dumps(result.to_dict())))


def test_an_error_needs_a_code():
    with pytest.raises(TypeError):
        error_result(message="no code")


def test_error_codes_are_a_closed_and_documented_set():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    assert SCHEMA["properties"]["meta"]["properties"]["error_code"]["enum"] == [None, *ERROR_CODES]
    manual = (REPOSITORY / "docs/rag.md").read_text()
    assert all(f"| `{code}` | {meaning} |" in manual for code, meaning in ERROR_CODES.items())
    with pytest.raises(jsonschema.ValidationError):
        validate(error_result(error_code="OTHER", message="x").to_dict())


@pytest.mark.parametrize("query", ["search", "where_used", "lineage"])
def test_each_query_fits_the_schema_in_each_state(project, repository, folders, query):
    def verdict(repository, text="total"):
        result = getattr(repository, query)(text)
        validate(result.to_dict())
        meta = result.meta
        assert bool(result.items) == (meta.status != "ERROR")
        state = meta.error_code or (meta.index_status and meta.index_status.index_state)
        return meta.status, meta.source, meta.freshness_state, state

    write(project, {"a.py": "def total():\n    total()\n"})
    assert verdict(repository) == ("FALLBACK", "LOCAL_FALLBACK", "UNKNOWN", None)
    repository.build()
    assert verdict(repository) == ("OK", "RAG_GRAPH", "FRESH", "fresh")
    write(project, {"b.rb": "total"})
    assert verdict(repository) == ("FALLBACK", "LOCAL_FALLBACK", "STALE", "stale")
    assert verdict(repository, " ") == ("ERROR", "NONE", "UNKNOWN", "INVALID_QUERY")
    assert verdict(repository, "x" * 1001)[3] == "INVALID_QUERY"
    assert verdict(Repository(project / "gone", folders))[3] == "REPO_NOT_FOUND"
    assert verdict(Repository(project / "a.py", folders))[3] == "REPO_NOT_FOUND"


@pytest.mark.parametrize("spell", [lambda t: t, datetime.isoformat, datetime.timestamp])
@pytest.mark.parametrize(("later", "safe"), [(-1, True), (0, True), (0.001, False), (60, False)])
def test_mtime_check(project, spell, later, safe):
    indexed = datetime(2025, 11, 16, 10, tzinfo=UTC)
    write(project, {"a.py": ""})
    os.utime("a.py", (0, indexed.timestamp() + later))
    is_safe, reason = check_file_mtime_guard(project / "a.py", spell(indexed))
    assert is_safe is safe
    assert "a.py" in reason


def test_mtime_check_distrusts_a_missing_file_and_a_bad_time(project):
    assert check_file_mtime_guard("gone.py", "2999-01-01") == (False, "gone.py does not exist")
    assert check_file_mtime_guard(project, "yesterday")[0] is False
