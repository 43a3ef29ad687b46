"""`llmtui runs`, `llmtui report` and `llmtui compare`."""

from itertools import chain, takewhile
from pathlib import Path

import click

from llmtui.cli.common import Installation, emit_json, hand_down_options, say, text_or_json
from llmtui.cli.multi_value import BeforeRuns
from llmtui.cli.run_options import PATH, output_options
from llmtui.reports.formats import COMPARISON_FORMATS

_RUN_HELP = (
    "RUN is an id or its first letters, this project's `latest`, or `latest~1` for the run before that."
)
_REPORT_HELP = f"{_RUN_HELP} It may also be a JSON report, or FILE#ID for one of its several runs."


class _BeforeRunsOrReports(BeforeRuns):
    def further_values(self, flag: str, rest: list[str]) -> list[str]:
        words = super().further_values(flag, rest)
        return (
            list(takewhile(lambda word: ".json" not in word.lower(), words)) if flag == "--cases" else words
        )


def _files_of(*references: str) -> list[str]:
    """Returns each file that these may name, with or without the id of a run after it."""
    return [name for reference in references for name in (reference, reference.rpartition("#")[0])]


@click.group(
    invoke_without_command=True, subcommand_metavar="[COMMAND]", epilog="Example: llmtui runs --limit 5"
)
@click.option(
    "--limit",
    type=click.IntRange(0),
    metavar="N",
    help="How many to list; 0 for all. [default: 20 as text, all as JSON]",
)
@click.option("--all", "of_all", is_flag=True, help="List the runs of every project.")
@text_or_json
@click.pass_context
def runs(ctx: click.Context, limit: int | None, of_all: bool, output_format: str) -> None:
    """List this project's runs, newest first."""
    if ctx.invoked_subcommand:
        hand_down_options(ctx)
        return
    from llmtui.core import clock
    from llmtui.runs.analysis.overview import Overviews
    from llmtui.runs.archive import Archive, StoredRun

    archive, overviews = Archive(ctx.obj.store), Overviews(ctx.obj.folders)
    limit = 20 if limit is None and output_format == "text" else limit
    names = archive.names() if of_all else archive.names_here()
    listed = list(overviews.of_each(StoredRun(archive.store, name) for name in names[: limit or None]))
    if output_format == "json":
        entries = [run._asdict() | {"started_at": clock.iso(run.started_at)} for run in listed]
        emit_json({"schema_version": 1, "runs": entries})
    elif not listed:
        say(archive.why_none_here())
    else:
        from llmtui.cli.output import show_parts
        from llmtui.reports.listing import runs_grid

        show_parts([runs_grid(listed, with_folders=of_all or len({run.folder for run in listed}) > 1)])
        if limit and len(names) > limit:
            say(f"These are the newest {limit:,} of {len(names):,}. For all, give --limit 0.")


@runs.command(epilog=f"{_RUN_HELP}\n\nExample: llmtui runs delete 3fa2 latest")
@click.argument("references", nargs=-1, required=True, metavar="RUN...")
@click.pass_obj
def delete(installation: Installation, references: tuple[str, ...]) -> None:
    """Delete runs, with their cases and results."""
    from llmtui.runs.analysis.overview import Overviews
    from llmtui.runs.archive import Archive

    for stored in {run.id: run for run in map(Archive(installation.store).find, references)}.values():
        Overviews(installation.folders).delete(stored)
        say(f"Deleted run {stored.id}")


@runs.command(epilog=f"{_REPORT_HELP}\n\nExample: llmtui runs show latest 017")
@click.argument("reference", metavar="RUN")
@click.argument("case_id", metavar="ID")
@text_or_json
@click.pass_obj
def show(installation: Installation, reference: str, case_id: str, output_format: str) -> None:
    """Show the whole exchange of one case, and a line that repeats it."""
    from llmtui.cli.output import show_parts
    from llmtui.reports.document import Heading, Verbatim
    from llmtui.reports.exchange import exchange_data, exchange_parts
    from llmtui.reports.reported_case import reported_case_parts
    from llmtui.runs.archive import Archive, report_file
    from llmtui.runs.calling.reproduce import reproduction
    from llmtui.runs.references import open_result, reported_row
    from llmtui.runs.scoring import score

    archive = Archive(installation.store)
    if report_file(reference, archive.here):
        # No shell line is made from outside data, since someone would paste it.
        run, line = open_result(archive, reference).run, None
        row = reported_row(run, case_id)
        parts = reported_case_parts(row, run.setup)
    else:
        run = score(stored := archive.find(reference))
        row = stored.in_full(run.result_of(case_id))
        line = reproduction(stored.setup, row)
        parts = chain(exchange_parts(row, run.setup), [Verbatim("Reproduce", line)])
    if output_format == "json":
        emit_json({"id": case_id, "expected": row["expected"], **exchange_data(row), "reproduce": line})
    else:
        show_parts([Heading(f"{case_id} · {run.setup.title}", 1), *parts])


@runs.command(epilog=f"{_REPORT_HELP}\n\nExample: llmtui runs keep latest 002~subshell --into cases.csv")
@click.argument("reference", metavar="RUN")
@click.argument("case_ids", nargs=-1, required=True, metavar="ID...")
@click.option(
    "--into", required=True, type=PATH, metavar="FILE", help="The case file to add to, or to create."
)
@click.pass_obj
def keep(installation: Installation, reference: str, case_ids: tuple[str, ...], into: Path) -> None:
    """Keep findings of a run, such as mutations, as cases of your own."""
    from llmtui.runs.analysis.save_as_cases import keep_cases
    from llmtui.runs.archive import Archive
    from llmtui.runs.planning.restoring import Restorer
    from llmtui.runs.references import ReportedResult, open_result

    result = open_result(Archive(installation.store), reference)
    rows = map(result.run.result_of, dict.fromkeys(case_ids))
    if isinstance(result, ReportedResult):
        cases = list(map(result.case_of, rows))
    else:
        cases = list(map(Restorer(result.run.setup, installation.store).whole_case, rows))
    kept = keep_cases(cases, into)
    say(f"Added {', '.join(kept)} to {into}")


@click.command(
    cls=_BeforeRunsOrReports, epilog=f"{_REPORT_HELP}\n\nExample: llmtui report ci.json -o report.html"
)
@click.argument("references", nargs=-1, metavar="[RUN]...")
@click.option(
    "--cases",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Re-score by this file's labels, where the call is unchanged.",
)
@output_options
@click.pass_obj
def report(
    installation: Installation,
    references: tuple[str, ...],
    cases: tuple[Path, ...],
    output_format: str,
    outputs: tuple[Path, ...],
) -> None:
    """Show stored runs or JSON reports, by default this project's latest. No hook is called.

    A report says whether its run passed, but the exit code is 0 either way.
    """
    from llmtui.cases.reading.load import load_cases
    from llmtui.cli.output import show_report
    from llmtui.reports.formats import check_outputs
    from llmtui.runs.archive import LATEST, Archive
    from llmtui.runs.references import open_results
    from llmtui.runs.scoring import calls_frame

    check_outputs(outputs, inputs=(*_files_of(*references), *cases))
    archive = Archive(installation.store)
    results = [result for reference in references or [LATEST] for result in open_results(archive, reference)]
    if cases:
        current = calls_frame(load_cases(cases), installation.store.masker)
        results = [result.relabelled(current) for result in results]
    show_report(results, output_format, outputs)


@click.command(epilog=f"{_REPORT_HELP}\n\nExample: llmtui compare main.json latest -o changes.html")
@click.argument("first", metavar="RUN")
@click.argument("second", metavar="RUN")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(list(COMPARISON_FORMATS)),
    default="text",
    help="The format on stdout.",
)
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Also write the comparison, in the format of its extension: "
    + " ".join(each.extension for each in COMPARISON_FORMATS.values()),
)
@click.pass_obj
def compare(
    installation: Installation, first: str, second: str, output_format: str, outputs: tuple[Path, ...]
) -> None:
    """List every call whose decision or effect changed from the first run to the second.

    It also says which labelled cases were fixed, regressed or edited.
    """
    from llmtui.cli.output import show_comparison
    from llmtui.reports.comparison import Compared
    from llmtui.reports.formats import check_outputs
    from llmtui.runs.archive import Archive
    from llmtui.runs.references import open_pair

    check_outputs(outputs, _files_of(first, second), COMPARISON_FORMATS)
    before, after = open_pair(Archive(installation.store), first, second)
    show_comparison(Compared(before, after), output_format, outputs)
