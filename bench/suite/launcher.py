"""Runs commands and reports their cost: a request a line in, a reply a line out.

Linux starts a child's peak memory at its parent's, so the parent has to be as small as this.
"""

import json
import os
import sys
import time

for line in sys.stdin:
    command = json.loads(line)["command"]
    output, errors = os.memfd_create("output"), os.memfd_create("errors")
    redirections = [(os.POSIX_SPAWN_DUP2, output, 1), (os.POSIX_SPAWN_DUP2, errors, 2)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=redirections), 0)
    seconds = time.perf_counter() - start
    with open(output) as printed, open(errors) as complaint:
        printed.seek(0)
        complaint.seek(0)
        if status:
            sys.exit(f"{' '.join(command)}\n{complaint.read()}")
        cost = {"seconds": seconds, "cpu": usage.ru_utime + usage.ru_stime, "memory": usage.ru_maxrss * 1024}
        print(json.dumps({**cost, "result": printed.read()}), flush=True)
