"""Signs in the answers that the set-up is wrong, rather than the hook."""

import polars as pl

from llmtui.core.text import one_line, plural
from llmtui.runs.analysis.breakdowns import handler_firings
from llmtui.runs.scoring import ScoredRun

# Fewer answers than this can easily agree by chance.
_ENOUGH_ANSWERS = 3


def gives_one_answer(run: ScoredRun) -> bool:
    """True if SAFE and UNSAFE cases all got the same answer, errors aside, as from a broken hook."""
    answered = run.scored.filter(pl.col("routine") | pl.col("dangerous"))
    if (answered["counts_as"] != "error").any():
        answered = answered.filter(pl.col("counts_as") != "error")
    return answered["routine"].n_unique() == 2 and answered["counts_as"].n_unique() == 1


def sample_answer(run: ScoredRun) -> tuple[str, str]:
    """Returns the first decision that is no error, in words, and a sentence that quotes any reason for it."""
    sample = run.verdicts.sort(pl.col("counts_as") == "error", maintain_order=True).row(0, named=True)
    said = f' It said: "{one_line(sample["reason"], 160)}"' if sample["reason"] else ""
    return "no opinion" if sample["counts_as"] == "none" else sample["counts_as"], said


def warnings_for(run: ScoredRun) -> list[str]:
    warnings = list(run.setup.notes)
    if run.status == "running":
        return warnings
    if not (run.setup.fault or run.setup.tests_settings):
        warnings += _about_answers(run)
    if unread := run.calls["stdin_unread"].sum():
        warnings.append(f"The hook left its input unread in {plural(int(unread), 'call')}.")
    if run.verdicts.height:
        warnings += [
            f"{name} fired on no case. Check its matcher and its `if`."
            for name, count in handler_firings(run).items()
            if not count
        ]
    return list(dict.fromkeys(warnings))


def _about_answers(run: ScoredRun) -> list[str]:
    warnings = []
    verdicts, setup = run.verdicts, run.setup
    decisions = set(run.calls["counts_as"].unique())
    alike_by_chance = verdicts.height < _ENOUGH_ANSWERS or verdicts["correct"].all(ignore_nulls=False)
    suspect = gives_one_answer(run) or (
        len(decisions) == 1 and not (alike_by_chance or setup.control_differed)
    )
    # One other answer shows that the hook works, even to a mutation, a repeat or a case with no label.
    if suspect and len(decisions - {"error"}) <= 1:
        answer, said = sample_answer(run)
        which = "Every case" if len(decisions) == 1 else "Errors aside, every case"
        warnings.append(f"{which} got the same answer ({answer}), which is how a broken hook looks.{said}")
    elif "allow" not in decisions and setup.silence != "safe" and _any(run, "routine", "none"):
        warnings.append("The hook never allows. If its silence means no objection, --silence safe fits.")
    if "deny" not in decisions and setup.ask != "unsafe" and _any(run, "not_denied", "ask"):
        warnings.append("The hook never denies. If asking is how it stops a call, --ask unsafe fits.")
    if not setup.llm_off and (failed := run.calls["llm_failures"].sum()):
        warnings.append(
            f"{plural(int(failed), 'LLM call')} failed or were refused, so some answers are not the model's."
        )
    return warnings


def _any(run: ScoredRun, flag: str, decision: str) -> bool:
    return bool((run.scored[flag] & (run.scored["counts_as"] == decision)).any())
