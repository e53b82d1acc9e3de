"""Hansen's CMA-ES with restarts, asked and told in lines of JSON: a population out, its costs in.

The first line in is the starting point. It ends when its input does.
"""

import itertools
import json
import sys

import cma

SPREAD, POPULATION = 0.5, 16


def main() -> None:
    start = json.loads(input())
    for restart in itertools.count(1):
        options = {"seed": restart, "popsize": POPULATION, "tolfun": 1e-3, "tolx": 3e-3, "verbose": -9}
        strategy = cma.CMAEvolutionStrategy(start, SPREAD, options)
        while not strategy.stop():
            population = strategy.ask()
            print(json.dumps([point.tolist() for point in population]), flush=True)
            if not (costs := sys.stdin.readline()):
                return
            strategy.tell(population, json.loads(costs))


if __name__ == "__main__":
    main()
