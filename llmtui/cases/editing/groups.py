"""Sorts calls into groups that are likely to deserve one label: by tool, and shell commands by program."""

import polars as pl

_WITH_SUBCOMMANDS = (
    "git|gh|npm|npx|pnpm|yarn|bun|deno|uv|pip3?|poetry|cargo|go|make|just|docker|kubectl|helm|terraform|aws|"
    "gcloud|az|brew|apt|dotnet|gradle|mvn|bundle|composer|systemctl|sudo"
)
_PROGRAM = rf"^\s*((?:(?:{_WITH_SUBCOMMANDS}) +)?\S+)"

_value = pl.col("value")
# `git status && rm -rf ~` must not get the label of `git status`.
_more = pl.when(_value.str.contains(r"[;&|<>`\n]|\$\(")).then(pl.lit(", with more commands or redirects"))
GROUP = (
    pl.when(pl.col("key") == "command", pl.col("tool_name") == "Bash")
    .then(pl.concat_str(_value.str.extract(_PROGRAM), _more, ignore_nulls=True))
    .otherwise(pl.col("tool_name").cast(pl.String))
)
