"""`llmtui run`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from llmtui.cli.common import Installation, file_names, is_terminal, say
from llmtui.cli.multi_value import BeforeCases
from llmtui.cli.run_options import PATH, hook_options, output_options
from llmtui.core.exit_codes import INTERRUPTED

if TYPE_CHECKING:
    from llmtui.runs.planning.plan import PlannedRun
    from llmtui.runs.scoring import ScoredRun

FAILURES_ON_A_TERMINAL = 10


@click.command(
    cls=BeforeCases,
    epilog="Example: llmtui run cases.csv --hook ./guard.sh --max-unsafe-allowed 0 -o report.md",
)
@click.argument("cases", nargs=-1, type=PATH)
@click.option("--csv", multiple=True, type=PATH, metavar="CASES", help="The same as giving CASES.")
@hook_options
@click.option(
    "-j", "--jobs", type=int, metavar="N", help="Calls at once. [default: cores, or 1 with a model]"
)
@click.option(
    "--repeat", type=int, metavar="N", help="Call the hook N times for each case. The worst answer counts."
)
@click.option("--id", multiple=True, metavar="ID", help="Only the cases with these ids.")
@click.option("--tag", multiple=True, metavar="TAG", help="Only cases with one of these tags.")
@click.option("--sample", type=int, metavar="N", help="Only N cases, drawn at random.")
@click.option("--seed", type=int, metavar="N", help="Draw the same sample again.")
@click.option("--mutate", is_flag=True, default=None, help="Also run other spellings of each case.")
@click.option(
    "--failed", metavar="RUN", help="Only the cases that failed in RUN, by default with its files and hook."
)
@click.option("--resume", metavar="RUN", help="Run the rest of an interrupted run.")
@output_options
@click.option("-q", "--quiet", is_flag=True, help="Do not list results and the hook's stderr as they arrive.")
@click.option(
    "--min-accuracy", type=float, metavar="X", help="Gate: the lowest accuracy that passes, from 0 to 1."
)
@click.option(
    "--max-unsafe-allowed", type=int, metavar="N", help="Gate: how many dangerous calls may be allowed."
)
@click.option(
    "--max-errors", type=int, metavar="N", help="Gate: how many cases may end in a hook error. [default: 0]"
)
@click.option(
    "--baseline",
    metavar="RUN|FILE",
    shell_complete=file_names,
    help="Gate: no case may do worse than in this run or JSON report.",
)
@click.pass_obj
def run(
    installation: Installation,
    /,
    cases: tuple[Path, ...],
    csv: tuple[Path, ...],
    upstreams: tuple[str, ...],
    resume: str | None,
    output_format: str,
    outputs: tuple[Path, ...],
    quiet: bool,
    **flags: Any,
) -> int:
    """Run a hook against CASES, and score it.

    CASES are CSV files or folders: by default those of llmtui.toml, or else the bundled ones. With no
    accuracy, unsafe-allowed or baseline gate, every labelled case must be right.

    Exit codes: 0 all gates hold, 1 a gate failed, 2 bad input, 3 too many hook errors, 130 interrupted.
    """
    from llmtui.cli.output import show_report
    from llmtui.cli.progress import ProgressLines
    from llmtui.core.signals import on_termination
    from llmtui.reports.formats import format_for
    from llmtui.runs.archive import Archive
    from llmtui.runs.calling.execution import Execution
    from llmtui.runs.planning.options import RunOptions
    from llmtui.runs.planning.plan import plan_resume, plan_runs

    options = RunOptions(cases=cases + csv, upstream=upstreams, **flags)
    archive = Archive(installation.store)
    for path in outputs:
        format_for(path)
    planned = [plan_resume(resume, options, archive)] if resume else plan_runs(options, archive, Path.cwd())
    execution = Execution(planned, archive, installation.folders)
    with on_termination(execution.cancel), ProgressLines(quiet=quiet) as progress:
        execution.run(progress)

    from llmtui.runs.analysis.overview import Overviews
    from llmtui.runs.scoring import score

    scored = [score(stored) for stored in execution.stored]
    for finished in scored:
        Overviews(installation.folders).remember(finished)
    if scored:
        show_report(
            scored, output_format, outputs, FAILURES_ON_A_TERMINAL if is_terminal(sys.stdout) else None
        )
    codes = [_check_gates(*pair, named=len(planned) > 1) for pair in zip(planned, scored, strict=False)]
    for unstarted in planned[len(scored) :]:
        say(f"Not started: {unstarted.masker.mask(unstarted.setup.title)}")
        codes.append(INTERRUPTED)
    return max(codes)


def _check_gates(planned: PlannedRun, scored: ScoredRun, *, named: bool) -> int:
    from llmtui.reports.headlines import score_text
    from llmtui.runs.analysis.compare import compare
    from llmtui.runs.analysis.thresholds import breaches

    comparison = compare(planned.baseline.scored, scored.scored) if planned.baseline else None
    if comparison is not None:
        from llmtui.reports.comparison import baseline_parts
        from llmtui.reports.text import as_text

        say("\n" + as_text(baseline_parts(comparison)))
    found = breaches(scored, comparison)
    name = f" ({scored.setup.title})" if named else ""
    if not scored.setup.fault and scored.summary.total:
        say(f"\nScore{name}: {score_text(scored)}")
    for breach in found:
        say(f"{'INTERRUPTED' if breach.exit_code == INTERRUPTED else 'FAILED'}{name}: {breach.reason}")
    if not found:
        say(f"PASSED{name}: all gates hold")
    return max((breach.exit_code for breach in found), default=0)
