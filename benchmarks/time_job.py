"""The Python side of `jobs.ts`. It runs the job that is named, with keywords in JSON, and prints what that took."""

import json
import resource
import sys
import time

import tokenprep

started = time.perf_counter()
getattr(tokenprep, sys.argv[1])(**json.loads(sys.argv[2]))
seconds = time.perf_counter() - started

# The work is done in a child process, which has ended by now.
processes = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
cpu_seconds = sum(process.ru_utime + process.ru_stime for process in processes)
megabytes = sum(process.ru_maxrss for process in processes) / 1000
print(json.dumps({"seconds": seconds, "cpuSeconds": cpu_seconds, "peakMegabytes": megabytes}))
