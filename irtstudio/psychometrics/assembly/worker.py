"""Run as a script by `Solver`: solves each program that arrives on standard input, until that closes."""

import os
import pickle
import signal
import sys


def serve() -> None:
    # Ctrl+C reaches both processes; the parent ends this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # HiGHS prints now and then even when asked not to, so the replies take a descriptor of their own.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    from scipy.optimize import milp
    from scipy.sparse import csr_array

    while True:
        try:
            arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        matrix, lower, upper = arguments.pop("constraints")
        found = milp(
            constraints=(csr_array(matrix, shape=(len(lower), len(arguments["c"]))), lower, upper), **arguments
        )
        pickle.dump((found.status, found.x, found.mip_dual_bound), replies)
        replies.flush()


if __name__ == "__main__":
    serve()
