"""Run a command, then print its seconds, CPU seconds and peak memory as the last line.

A child's peak memory starts from its parent's, so the parent has to be this small.
"""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(f"\n{time.perf_counter() - start} {usage.ru_utime + usage.ru_stime} {megabytes}")
sys.exit(bool(status))
