"""Solves push.rules at 10 dice and sets.rules at 7 with Icepool.

It takes the problem's name, and prints the seconds and then the chance of success.
"""
import sys
import time

from icepool import Die, Pool, d6


def push() -> Die:
    six = d6 == 6
    return (10 @ six).map(lambda sixes: sixes if sixes >= 2 else sixes + (10 - sixes) @ six) >= 2


def sets() -> Die:
    def largest_set(*dice: int) -> Die | int:
        largest = max(map(dice.count, dice))
        if largest != 2:
            return largest
        return Pool([face if dice.count(face) > 1 else d6 for face in dice]).largest_count()

    return d6.pool(7).expand().map(largest_set, star=True) >= 3


start = time.perf_counter()
chance = {"push": push, "sets": sets}[sys.argv[1]]().probability(True)
print(time.perf_counter() - start, float(chance))
