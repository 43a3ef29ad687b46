"""What Claude Code's permission rules and modes do with a call, as the real agent was seen to do it.

Where the observations do not settle a call, each module takes the more permissive reading and
marks it unsure. `conformance/claude` holds this package to the real agent.
"""
