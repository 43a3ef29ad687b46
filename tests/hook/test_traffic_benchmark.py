import json

from benchmarks.hook_traffic import distinct_calls, moved
from tests.hook.helpers import call


def test_each_logged_call_counts_once_and_moves_to_the_scratch_project(project):
    first = call("cat /Users/ada/shop/a /Users/ada/shop2/b ~/shop/c ~/shop2", cwd="/Users/ada/shop")
    logged = [first, first, call("ls", cwd="/Users/ada/shop/api"), call("dir", cwd="C:\\shop")]
    (project / "log.jsonl").write_text("".join(json.dumps(each) + "\n" for each in logged))
    assert [
        (each["tool_input"]["command"], each["cwd"]) for each in moved(distinct_calls(project), project)
    ] == [
        (f"cat {project}/a {project.parent}/shop2/b {project}/c ~/shop2", str(project)),
        ("ls", f"{project}/api"),
    ]
