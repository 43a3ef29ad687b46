"""Options of the commands that put programs behind the gate."""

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
