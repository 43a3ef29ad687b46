"""Which files are source files, and which grammar reads them."""

TEXT = "text"

_PARSED = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
}
_MATCHED_AS_WORDS = """
    ada adb ads asm astro awk bash bat bzl c cbl cc cjsx clj cljc cljs cmake cmd cob coffee cpp cr cs cshtml
    css cu cuh cxx d dart ejs el elm erb erl ex exs f f03 f90 f95 fish fs fsi fsx gd gleam glsl gql gradle
    graphql groovy h haml hbs hcl hh hlsl hpp hrl hs htm html hx hxx inc ino j2 jinja jl jsp kt kts less lisp
    lua m mk ml mli mm mojo nim nix pas php pl pm proto ps1 psm1 pxd pyx qml r rake razor rb re res rkt s
    sass scala scm scss sh sol sql sv svelte swift tcl tf thrift twig v vala vb vhd vhdl vim vue zig zsh
"""
_WHOLE_NAMES = ("Makefile", "Dockerfile", "Rakefile", "Gemfile", "Jenkinsfile", "CMakeLists.txt")

_BY_SUFFIX = dict.fromkeys(_MATCHED_AS_WORDS.split(), TEXT) | {
    suffix: language for language, suffixes in _PARSED.items() for suffix in suffixes.split()
}


def language_of(path: str) -> str | None:
    """Returns the name of a grammar, TEXT for source in any other language, or None if it is not source."""
    name = path.rpartition("/")[2]
    _, dot, suffix = name.rpartition(".")
    return (dot and _BY_SUFFIX.get(suffix.lower())) or (TEXT if name in _WHOLE_NAMES else None)


def family_of(path: str) -> str | None:
    """Returns the file's language, counting TypeScript as JavaScript since they can call each other."""
    language = language_of(path)
    return "javascript" if language in ("typescript", "tsx") else language
