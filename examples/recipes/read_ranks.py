"""Lists the warnings in the capture files that the arguments name."""

import sys

import cuout

for path in sys.argv[1:]:
    for message in cuout.read(path):
        if message.level == "warn":
            print(f"rank {message.rank}, in {message.function}: {message.text}", end="")
