"""A job's own process: the workspace is its argument, and the job comes on standard input."""

import signal
import sys

from cellwarden.jobs.records import Job
from cellwarden.jobs.running import run_job
from cellwarden.workspace.folder import Workspace

# A dashboard started in the background hands down an ignored interrupt, and cancel needs it.
signal.signal(signal.SIGINT, signal.default_int_handler)
job = Job.model_validate_json(sys.stdin.buffer.read())
run_job(Workspace(sys.argv[1], job.user), job)
