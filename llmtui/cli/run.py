"""`llmtui run`."""

from __future__ import annotations

import shlex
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
    from llmtui.runs.result import RunResult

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
@click.option(
    "--warm/--no-warm",
    default=None,
    help="Start a Python hook's interpreter once, and fork it for each call. [default: for llmtui-hook]",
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
@click.option("--note", metavar="TEXT", help="A few words that tell this run from others in the list.")
@output_options
@click.option(
    "-q", "--quiet", is_flag=True, help="Do not show results, counts or the hook's stderr as they arrive."
)
@click.option(
    "--min-accuracy", type=float, metavar="X", help="Threshold: the lowest accuracy that passes, from 0 to 1."
)
@click.option(
    "--max-unsafe-allowed", type=int, metavar="N", help="Threshold: how many dangerous calls may be allowed."
)
@click.option(
    "--max-errors",
    type=int,
    metavar="N",
    help="Threshold: how many cases may end in a hook error. [default: 0]",
)
@click.option(
    "--baseline",
    metavar="RUN|FILE",
    shell_complete=file_names,
    help="Threshold: no case may do worse than in this run or JSON report, or the latest that passed.",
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
    accuracy, unsafe-allowed or baseline threshold, every labelled case must be right.

    Exit codes: 0 all thresholds hold, 1 one failed, 2 bad input, 3 too many hook errors, 130 interrupted.
    """
    from threading import Event

    from llmtui.cli.output import show_report
    from llmtui.cli.progress import ProgressLines
    from llmtui.core.signals import on_termination
    from llmtui.reports.formats import check_outputs
    from llmtui.runs import runner
    from llmtui.runs.archive import Archive
    from llmtui.runs.planning.options import RunOptions
    from llmtui.runs.planning.plan import plan, plan_resume

    given = RunOptions(cases=cases + csv, upstream=upstreams, **flags)
    archive, project, cancelled = Archive(installation.store), Path.cwd(), Event()
    check_outputs(
        outputs,
        inputs=(*given.cases, *given.settings, given.config, given.failed, given.record, given.replay),
    )
    planned = [plan_resume(resume, given, archive)] if resume else plan(given, archive, project)
    with on_termination(cancelled.set), ProgressLines(quiet=quiet) as progress:
        results = runner.run(planned, archive, progress, cancelled)
    on_screen = output_format == "text" and is_terminal(sys.stdout)
    if results:
        outputs = _without_kept_baseline(outputs, planned, results)
        show_report(results, output_format, outputs, FAILURES_ON_A_TERMINAL if on_screen else None)
    for result in results:
        _sum_up(result, named=len(planned) > 1, with_baseline=not on_screen)
    for unstarted in planned[len(results) :]:
        say(f"Not started: {unstarted.masker.mask(unstarted.setup.title)}")
    return INTERRUPTED if len(results) < len(planned) else max(result.exit_code for result in results)


def _without_kept_baseline(
    outputs: tuple[Path, ...], planned: list[PlannedRun], results: list[RunResult]
) -> tuple[Path, ...]:
    """Returns the outputs, less the baseline's own file if these results must not replace it."""
    from llmtui.runs.planning.accepted import why_baseline_stays

    baseline = Path(planned[0].setup.baseline or "")
    same = [path for path in outputs if baseline.is_file() and path.exists() and path.samefile(baseline)]
    if not same or not (cause := why_baseline_stays(results, len(planned))):
        return outputs
    accept = shlex.join(["llmtui", "report", *(result.id for result in results), "-o", str(same[0])])
    say(f"Left {same[0]} as it was: it is the baseline, and {cause}. To accept it all the same: {accept}")
    return tuple(path for path in outputs if path not in same)


def _sum_up(result: RunResult, *, named: bool, with_baseline: bool) -> None:
    """Ends stderr with the verdict, since the report may be long, or may have gone to a file."""
    from llmtui.reports.comparison import baseline_parts
    from llmtui.reports.headlines import score_text, verdict_lines
    from llmtui.reports.text import as_text

    run = result.run
    if with_baseline and result.comparison:
        say("\n" + as_text(baseline_parts(result.comparison)))
    name = f" ({run.setup.title})" if named else ""
    if not run.setup.fault and run.summary.total:
        say(f"\nScore{name}: {score_text(run)}")
    for line in verdict_lines(result, name):
        say(line.text)
