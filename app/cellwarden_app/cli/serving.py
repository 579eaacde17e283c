"""Commands that start the dashboard."""

from typing import Annotated

import typer

from cellwarden_app.cli.console import open_workspace, run_step

commands = typer.Typer()
Port = Annotated[int, typer.Option(min=1, max=65535, help="On this machine's loopback address.")]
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

    server.check_port(port)
    start_demo(workspace)
    server.serve(workspace, port)


@commands.command()
def serve(context: typer.Context, port: Port = 8501) -> None:
    """Serve the dashboard."""
    from cellwarden_app import server

    server.check_port(port)
    server.serve(open_workspace(context), port)
