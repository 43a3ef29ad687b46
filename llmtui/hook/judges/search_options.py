"""Reads from a command's options what a search looks for, which files it reaches, and what it shows."""

from functools import lru_cache

from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.judges.searches import Search, filters_of
from llmtui.hook.patterns import listed
from llmtui.hook.rules import files


@lru_cache(maxsize=1)
def search_of(call: Arguments) -> Search:
    """Returns the search that grep, git grep or ripgrep makes. Other programs show all that they reach."""
    values = call.with_roles()
    filters = [each for role, value in values for each in filters_of(role, value)]
    if "pattern" not in call.rule.operands and call.program != "rg":
        return Search(filters=filters, follows_links=call.program != "tar" or call.has("-h --dereference"))
    # Any other long option may be short for one that changes the search, or take the pattern as its value.
    names = [option.partition("=")[0] for option in call.options if option.startswith("--")]
    understood = all(listed(name, files.SEARCH_FLAGS) for name in names) and call.program not in ("ag", "ack")
    patterns = [value for role, value in values if role == "pattern"]
    any_line = not understood or not patterns or call.has("-v -f --file --invert-match --passthru --not")
    is_rg = call.program == "rg" and understood
    no_lines = "-l -c -q --files --files-with* --count* --quiet --silent" + " -L" * (not is_rg)
    return Search(
        patterns=None
        if any_line or (call.has("-L") and not is_rg) or call.has("--files-without*")
        else patterns,
        # ripgrep is often set up to ignore the case of a pattern that has no capital.
        any_case=call.has("-i -y -S --ignore-case --smart-case") or (is_rg and "".join(patterns).islower()),
        shows_lines=not (understood and call.has(no_lines)) or call.has("--json --passthru"),
        sees_hidden=not is_rg or call.has("-u -. --hidden --unrestricted"),
        sees_ignored=not is_rg or call.has("-u --no-ignore* --unrestricted"),
        follows_links=not understood or call.has("-L --follow" if is_rg else "-R -S --dereference-recursive"),
        filters=filters,
        types=[value for role, value in values if role == "type"],
    )
