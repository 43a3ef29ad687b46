"""Options of the commands that put programs behind the gate."""

from pathlib import Path

import click

upstream_option = click.option(
    "--upstream",
    "upstreams",
    multiple=True,
    metavar="PROVIDER[=URL]",
    help="Relay calls for openai, anthropic or ollama, to URL or else to the provider's usual address. "
    "Repeat it for several.",
)

allow_option = click.option(
    "--allow",
    multiple=True,
    metavar="HOST[:PORT]",
    help="Let a sealed program reach this host, such as a database. Repeat it for several.",
)

_FILE = click.Path(dir_okay=False, path_type=Path)
record_option = click.option("--record", type=_FILE, help="Keep the models' replies in this file.")
replay_option = click.option(
    "--replay", type=_FILE, help="Answer from a recording. Nothing goes out, and any other request fails."
)
