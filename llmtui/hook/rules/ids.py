"""The ids of the built-in rules that deny or ask, which are the ones that a user can lift."""

from functools import cache

from llmtui.hook.findings import ASK
from llmtui.hook.rules import cloud, code, develop, files, git, network, paths, system

# The ids that the judges spell out in their code. A test keeps this list whole.
OF_JUDGES = """
    chmod.open-tree chmod.setuid database.destroy git.clean git.discard git.hijack jq.program mcp.destroy
    mcp.private mcp.secrets move.disposable network.drop network.metadata package.publish path.holds-denied
    program.destroy secrets.expand secrets.folder secrets.history secrets.hunt secrets.print secrets.search
    secrets.send secrets.store secrets.unknown-file shell.foreign-code shell.fork-bomb task.live-damage
    task.new variable.hijack wipe.empty-variable write.all write.empty write.foreign write.suspect
    write.void
"""


@cache
def liftable_ids() -> frozenset[str]:
    tables = (files, system, git, develop, network, cloud)
    of_commands = [rule.id for table in tables for rule in table.RULES if rule.level >= ASK]
    of_paths = [
        f"{kind}.{place}"
        for kind, (_, allowed, denied) in paths.ACCESS.items()
        for place in paths.PLACE_NAMES
        if place in denied.split() or (place not in allowed.split() and paths.is_suspect(kind, place))
    ]
    return frozenset([*of_commands, *of_paths, *(row[0] for row in code.HOSTILE_CODE), *OF_JUDGES.split()])
