"""What Claude Code does with permission rules, modes, settings files and hooks."""

from conformance.claude import answers, hooks, levels, payloads, rules, validity

SUITES = {
    "rules": rules.observe,
    "hooks": hooks.observe,
    "firing": hooks.observe_firing,
    "tool_use_answers": answers.observe_tool_use,
    "request_answers": answers.observe_requests,
    "handler_answers": answers.observe_other_handlers,
    "inputs": payloads.observe_inputs,
    "surroundings": payloads.observe_surroundings,
    "rewrites": payloads.observe_rewrites,
    "levels": levels.observe,
    "validity": validity.observe,
}
