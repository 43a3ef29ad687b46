"""Which file an import means, by tsconfig.json, package.json and go.mod."""

import json

import pytest

from tests.rag.support import commit, settle, write

F = "export function f() {}\n"


def config(**options):
    return json.dumps({"compilerOptions": options})


def package(**fields):
    return json.dumps({"name": "@acme/ui", **fields})


def reached(repository, caller="app/main.ts:main"):
    [item] = repository.lineage(caller, direction="downstream").items
    return item.definition.path if item.match == "import" else None


WORKSPACE = {"package.json": '{"workspaces": ["packages/*", "app"]}'}
UI = "packages/ui/package.json"
# The specifier, the file that it means, and the settings.
CASES = {
    "paths": ("@/a", "src/a.ts", {"tsconfig.json": config(paths={"@/*": ["./missing/*", "./src/*"]})}),
    "the longest pattern": (
        "@/ui/a", "ui/a.ts", {"tsconfig.json": config(paths={"@/*": ["./other/*"], "@/ui/*": ["./ui/*"]}),
                              "other/ui/a.ts": F},
    ),
    "baseUrl": ("lib/a", "src/lib/a/index.js", {"jsconfig.json": config(baseUrl="src")}),
    "comments and commas": (
        "@/a", "src/a.tsx",
        {"tsconfig.json": '\ufeff// a\r\n{"$schema": "https://a/b", /* b */ "compilerOptions": {\r\n'
         '"paths": {"@/*": [".\\\\src\\\\*",], // c\r\n},}, "include": ["**/*.ts"],}'},
    ),
    "paths are from the file that gives them": (
        "@/a", "base/src/a.ts",
        {"app/tsconfig.json": '{"extends": ["./absent", "../base/config"]}', "app/src/a.ts": F,
         "base/config.json": config(paths={"@/*": ["./src/*"]})},
    ),
    "extends a workspace package": (
        "@/a", "app/src/a.ts",
        WORKSPACE | {UI: package(), "app/tsconfig.json": '{"extends": "@acme/ui/next.json"}',
                     "packages/ui/next.json": config(paths={"@/*": ["${configDir}/src/*"]})},
    ),
    "the nearest project": (
        "@/a", "app/a.ts",
        {"tsconfig.json": config(paths={"@/*": ["./*"]}), "app/tsconfig.json": config(paths={"@/*": ["./*"]}),
         "a.ts": F},
    ),
    "references": (
        "@/a", "src/a.ts",
        {"tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
         "tsconfig.app.json": config(paths={"@/*": ["./src/*"]})},
    ),
    "a circle of extends": ("a", None, {"tsconfig.json": '{"extends": "./tsconfig.json"}', "a.ts": F}),
    "settings of the wrong type": (
        "a", None, {"tsconfig.json": '{"compilerOptions": {"paths": [1], "baseUrl": 2}, "references": 3}',
                    "package.json": '{"workspaces": 4, "dependencies": []}', "a.ts": F},
    ),
    "the suffix of the built file": ("../a.js", "a.ts", {}),
    "exports": (
        "@acme/ui/b/a", "packages/ui/parts/a.ts",
        WORKSPACE | {UI: package(exports={".": "./a.ts", "./b/*": {"import": "./parts/*.ts"}})},
    ),
    "a build that is not there": (
        "@acme/ui", "packages/ui/src/main.ts",
        {"pnpm-workspace.yaml": "packages:\n  # all\n  - 'packages/**' # of them\nother:\n  - x\n",
         UI: package(exports={"types": "./dist/esm/main.d.ts"}), "packages/ui/src/index.ts": F},
    ),
    "a script that loads the build": (
        "@acme/ui", "packages/ui/src/index.ts",
        WORKSPACE | {UI: package(main="index.js", types="dist/ui.d.ts"), "packages/ui/index.js": F},
    ),
    "outDir and rootDir": (
        "@acme/ui", "packages/ui/code/a.ts",
        WORKSPACE | {UI: package(main="made/a.js"),
                     "packages/ui/tsconfig.json": config(outDir="made", rootDir="code")},
    ),
    "a linked package": (
        "ui", "ui/index.js", {"app/package.json": '{"dependencies": {"ui": "file:../ui"}}',
                              "ui/package.json": package()},
    ),
    "a package outside the workspace": (
        "@acme/ui", None, WORKSPACE | {"fixtures/ui/package.json": package(), "fixtures/ui/index.ts": F},
    ),
    "imports": ("#lib/a", "src/a.ts", {"package.json": package(imports={"#lib/*": "./src/*.js"})}),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_a_specifier_leads_to_its_file(project, repository, case):
    specifier, path, settings = CASES[case]
    main = f"import {{ f }} from '{specifier}'\nfunction main() {{ f() }}\n"
    write(project, {"app/main.ts": main, "decoy/a.ts": F, path or "decoy/b.ts": F} | settings)
    assert reached(repository) == path


SCRIPTS = {
    "app/main.ts": "import { f } from '@acme/ui'\nfunction main() { f() }",
    "a/index.ts": F,
    "b/index.ts": F,
}
GO = {
    "app/main.go": 'package main\nimport "lib"\nfunc main() { lib.F() }',
    "go.mod": "module app",
    **{f"{folder}/index.go": "package lib\nfunc F() {}" for folder in "ab"},
}


@pytest.mark.parametrize(
    ("sources", "name", "text"),
    [
        (SCRIPTS, "tsconfig.json", config(paths={"@acme/ui": ["./%s"]})),
        (SCRIPTS, "package.json", package(exports="./%s/index.ts")),
        (GO, "%s/go.mod", "module lib"),
    ],
)
def test_a_fresh_answer_follows_a_change_of_settings(project, repository, sources, name, text):
    write(project, sources)
    commit(project)
    settle(project)
    repository.build()
    assert reached(repository, "main") is None
    for folder in "ab":
        settings = project / name.replace("%s", folder)
        settings.write_text(text.replace("%s", folder))
        settle(project)
        assert reached(repository, "main").startswith(f"{folder}/")
        assert repository.where_used("main").meta.freshness_state == "FRESH"
        if "%s" in name:
            settings.write_text("module other")
    settings.unlink()
    assert reached(repository, "main") is None


def test_broken_settings_are_named(project, repository):
    write(project, SCRIPTS | {"tsconfig.json": '{"compilerOptions": {'})
    assert "tsconfig.json is not valid JSON" in repository.where_used("f").meta.message
