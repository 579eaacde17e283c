"""Commands on sensor tables."""

from typing import Annotated

import typer

from cellwarden_app.cli.console import (
    AsJson,
    open_workspace,
    print_json,
    print_rows,
    read_pairs,
    run_step,
    set_option,
)

commands = typer.Typer()
signals = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
commands.add_typer(signals, name="signals", help="Columns, intervals and alerts of sensor tables.")


@signals.command()
def preview(
    path: str,
    set_: Annotated[list[str] | None, set_option("sensors, time, time_unit, rate, labels")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what an import would take each column of a table for."""
    from pydantic import ValidationError

    from cellwarden.errors import refusal
    from cellwarden.signals import reading
    from cellwarden.signals.columns import Choices
    from cellwarden.signals.importing import describe

    try:
        sheet = reading.preview(path, Choices.model_validate(read_pairs(set_)))
    except ValidationError as error:
        raise refusal(error) from None
    if as_json:
        print_json([column._asdict() for column in sheet.columns])
        return
    print_rows(sheet.described())
    print(f"{len(sheet.table):,} rows. {describe(sheet)}")


@signals.command()
def sensors(
    context: typer.Context,
    dataset: str,
    names: Annotated[list[str] | None, typer.Argument(help="The columns to take.")] = None,
) -> None:
    """List a dataset's sensors, or choose others."""
    from cellwarden.signals.stretches import choose_sensors, sensors_of, signals_dataset

    workspace = open_workspace(context)
    if names:
        choose_sensors(workspace, dataset, names)
    print("\n".join(sensors_of(workspace, signals_dataset(workspace, dataset))))


@signals.command()
def recordings(context: typer.Context, dataset: str, as_json: AsJson = False) -> None:
    """List a dataset's recordings, with their groups, splits and intervals."""
    from cellwarden.signals.stretches import list_stretches, signals_dataset

    workspace = open_workspace(context)
    found = list_stretches(workspace, signals_dataset(workspace, dataset))
    if as_json:
        print_json(
            [
                {"recording": s.name, "split": s.item.split, "rows": s.rows, "rate": s.about.rate}
                | s.about.group._asdict()
                | {"intervals": [interval._asdict() for interval in s.intervals]}
                for s in found
            ]
        )
        return
    print_rows([stretch.described() for stretch in found])


@signals.command()
def label(
    context: typer.Context,
    dataset: str,
    recording: str,
    start: Annotated[int, typer.Argument(help="The first row, from 0.")],
    end: Annotated[int, typer.Argument(help="The first row after the interval.")],
    label: Annotated[str, typer.Argument(help="Any name; ok rubs out.")] = "anomaly",
) -> None:
    """Label an interval of a recording."""
    from cellwarden.signals.stretches import label_interval

    intervals = label_interval(open_workspace(context), dataset, recording, start, end, label)
    print_rows([interval._asdict() for interval in intervals])


@signals.command()
def alerts(context: typer.Context, run: str, paths: list[str], as_json: AsJson = False) -> None:
    """List the alerts in new tables, with the sensors that caused them."""
    from cellwarden.registry import require
    from cellwarden.scoring import Monitor
    from cellwarden.signals.scoring import read_rows, watch
    from cellwarden.signals.traces import Trace

    monitor = Monitor(open_workspace(context), run)
    require(("signals",), monitor.channel.name, run, "This")
    for recording in read_rows(monitor, paths):
        trace = Trace.of(recording, watch(monitor).judge(recording), monitor.rule)
        if not as_json:
            print(f"{recording.name}: {trace.summary}")
            print_rows([trace.described(alert) for alert in trace.alerts])
            continue
        for alert in trace.alerts:
            start, end = (recording.first_row + row for row in alert)
            causes = dict(zip(recording.sensors, trace.causes(*alert).tolist(), strict=True))
            found = {"start": start, "end": end, "reason": trace.why(alert), "causes": causes}
            print_json({"source": recording.name} | found)


@signals.command()
def study(
    context: typer.Context,
    dataset: str,
    recording: Annotated[str | None, typer.Option(help="The unusual one to hide.")] = None,
    share: Annotated[float, typer.Option(help="Of all rows, for each detector to flag.")] = 0.05,
    as_json: AsJson = False,
) -> None:
    """Rank the sensors by Laplacian score, and run the paper's contamination experiment."""
    asked = {"dataset": dataset, "recording": recording, "share": share}
    found = run_step(open_workspace(context), f"Study {dataset}", "study sensors", **asked)
    if as_json:
        print_json(found.model_dump(mode="json"))
        return
    print(found.summary)
    print_rows([{"Sensor": name, "Laplacian score": f"{s:.4f}"} for name, s in found.ranking])
    if found.contamination:
        print_rows([finding.row() for finding in found.contamination.findings])
