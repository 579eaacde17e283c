"""Commands that start the dashboard."""

from typing import Annotated

import typer

from cellwarden_app.cli.console import open_workspace, run_step

commands = typer.Typer()
Port = Annotated[int, typer.Option(min=1, max=65535, help="The dashboard's port.")]
HERE = "127.0.0.1"
DEMO_WORKSPACE = "cellwarden-demo"


@commands.command()
def demo(
    context: typer.Context,
    port: Port = 8501,
    serve: Annotated[bool, typer.Option(help="Without it, build the demo and exit.")] = True,
) -> None:
    """Build the demo workspace (./cellwarden-demo unless -w is given) and serve it."""
    from cellwarden.demo.building import TITLE, start_demo

    workspace = open_workspace(context, DEMO_WORKSPACE)
    if not serve:
        print(run_step(workspace, TITLE, "demo").summary)
        return
    from cellwarden_app import server

    server.check_address(workspace, port, HERE)
    start_demo(workspace)
    server.serve(workspace, port, HERE)


@commands.command()
def serve(
    context: typer.Context,
    port: Port = 8501,
    host: Annotated[str, typer.Option(help="Beyond loopback, it takes accounts.")] = HERE,
    public_name: Annotated[
        list[str] | None, typer.Option(help="A host name that browsers use, as through a proxy.")
    ] = None,
) -> None:
    """Serve the dashboard."""
    from cellwarden_app import server

    workspace = open_workspace(context)
    server.check_address(workspace, port, host, public_name or ())
    server.serve(workspace, port, host, public_name or ())
