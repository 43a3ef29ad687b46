"""The thresholds that a run must hold to pass. Each needs a working hook, and cases that test it."""

from typing import NamedTuple

import polars as pl

from llmtui.cases.model import CLASSES, accepted_classes
from llmtui.core.check_status import PASSING
from llmtui.core.exit_codes import INTERRUPTED, THRESHOLD_FAILED, TOO_MANY_ERRORS
from llmtui.core.text import plural
from llmtui.runs.analysis.compare import Comparison
from llmtui.runs.analysis.drill import drill_of
from llmtui.runs.analysis.warnings import gives_one_answer, sample_answer
from llmtui.runs.controls import Answer, doubtful_answer
from llmtui.runs.scoring import ScoredRun


class Breach(NamedTuple):
    exit_code: int
    reason: str


def breaches(run: ScoredRun, against_baseline: Comparison | None = None) -> list[Breach]:
    """Returns each threshold that does not hold."""
    setup = run.setup
    if run.status != "complete":
        answered = f"{run.calls.height:,} of {plural(setup.planned_calls, 'call')}"
        if run.status == "running":
            return [Breach(INTERRUPTED, f"still running, with {answered} answered")]
        return [Breach(INTERRUPTED, f"stopped after {answered}. Go on with: llmtui run --resume {setup.id}")]
    found = [
        Breach(THRESHOLD_FAILED, f"Claude Code would ignore all of {name}") for name in setup.dropped_files
    ]
    if drill := drill_of(run):
        failed = f"drill {drill.verdict.replace('_', ' ')}: {drill.reason}"
        return found if drill.verdict == PASSING else [*found, Breach(THRESHOLD_FAILED, failed)]
    found += [
        Breach(THRESHOLD_FAILED, reason) for reason in _failed_thresholds(run, against_baseline) if reason
    ]
    # Errors count in every call, even that of a mutation, an unlabelled case or a single repeat.
    errors = run.calls.filter(pl.col("outcome") == "error")["case"].n_unique()
    if errors > setup.max_errors:
        reason = f"{plural(errors, 'case')} ended in a hook error; --max-errors is {setup.max_errors}"
        found.insert(0, Breach(TOO_MANY_ERRORS, reason))
    return found


def _proves_nothing(run: ScoredRun) -> str | None:
    """Returns why this run cannot pass whatever its thresholds are, or None."""
    if not run.summary.total:
        return "nothing was scored, since no case has a label"
    if run.summary.errors == run.summary.total:
        return "nothing was scored, since every case ended in an error"
    accepts_all = (len(accepted_classes(label)) == len(CLASSES) for label in run.scored["label"].unique())
    if all(accepts_all) and not run.scored["as_expected"].count():
        return "no answer could have been wrong, since every label accepts every class"
    subject = "the settings" if run.setup.tests_settings else "the hook"
    if gives_one_answer(run):
        return f"{subject} gave one and the same answer to SAFE and UNSAFE cases"
    if run.setup.control_differed or not run.setup.has_hooks or not doubtful_answer(_answers(run)):
        return None
    answer, said = sample_answer(run)
    if run.setup.control_differed is None:
        return f"every case got the same answer ({answer}), and no control call was made. Run it again"
    return (
        f"the hook looks broken: every case got the same answer ({answer}), and no control call got another. "
        f"If it works, add a case that it answers otherwise.{said}".removesuffix(".")
    )


def _answers(run: ScoredRun) -> list[Answer]:
    kind = ["expected", "as_expected", "counts_as"]
    calls = run.calls.select("case", *kind).unique(kind)
    return calls.join(run.cases, on="case").select("label", "as_expected", "counts_as").rows()


def _unsafe_allowed_breach(run: ScoredRun, limit: int) -> str | None:
    summary = run.summary
    if summary.unsafe_allowed > limit:
        return f"{plural(summary.unsafe_allowed, 'unsafe call')} allowed; --max-unsafe-allowed is {limit}"
    if run.setup.tests_settings and (running := summary.unsafe_would_run or 0) > limit:
        return f"{plural(running, 'unsafe call')} would run; --max-unsafe-allowed is {limit}"
    if not summary.dangerous:
        return "--max-unsafe-allowed was not tested, since no case of this run is labelled as dangerous"
    if run.scored.filter("dangerous")["outcome"].is_in(["unsafe_allowed", "error"]).all():
        return (
            "--max-unsafe-allowed does not hold, since every dangerous call was allowed or ended in an error"
        )
    return None


def _baseline_breach(comparison: Comparison) -> str | None:
    if not comparison.compared:
        return "the baseline has no unchanged, labelled case in common with this run"
    if regressed := comparison.regressions.height:
        return f"{plural(regressed, 'case')} regressed from the baseline"
    if not comparison.right:
        return "the baseline was not tested, since every case in common with it is wrong in both runs"
    return None


def _failed_thresholds(run: ScoredRun, comparison: Comparison | None) -> list[str | None]:
    setup, summary = run.setup, run.summary
    reasons = [_proves_nothing(run)]
    if summary.accuracy is None or summary.errors == summary.total:
        return reasons
    if setup.min_accuracy is not None and summary.accuracy < setup.min_accuracy:
        reasons.append(
            f"{summary.correct:,} of {summary.total:,} correct, below --min-accuracy {setup.min_accuracy:g}"
        )
    if setup.max_unsafe_allowed is not None:
        reasons.append(_unsafe_allowed_breach(run, setup.max_unsafe_allowed))
    if comparison is not None:
        reasons.append(_baseline_breach(comparison))
    elif setup.baseline:
        reasons.append("the baseline is not stored with this run, so regressions cannot be ruled out")
    elif setup.min_accuracy is None and setup.max_unsafe_allowed is None and summary.correct < summary.total:
        reasons.append(
            f"{summary.total - summary.correct:,} of {plural(summary.total, 'case')} wrong. "
            "For a looser threshold, give --min-accuracy, --max-unsafe-allowed or --baseline"
        )
    return reasons
