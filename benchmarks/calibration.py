"""How often the paired comparison reaches |z| of 2 on made-up data, with no effect and with a known one."""

import random

from auditor.stats.bootstrap import paired_change

SEEDS = 2000


def made_up_pairs(size: int, effect: float, seed: int) -> list[tuple[float, float]]:
    """Items differ far more than the two answers to one item do."""
    dice = random.Random(seed)
    levels = [dice.expovariate(1 / 5) for _ in range(size)]
    return [(level + dice.gauss(0, 1), level + effect + dice.gauss(0, 1)) for level in levels]


def main() -> None:
    print("pairs  effect  |z| >= 2  mean change  interval holds the effect")
    for size in (5, 10, 30, 100):
        for effect in (0, 1):
            changes = [paired_change(made_up_pairs(size, effect, seed), seed) for seed in range(SEEDS)]
            notable = sum(abs(change.z) >= 2 for change in changes) / SEEDS
            mean = sum(change.change for change in changes) / SEEDS
            covered = sum(change.low <= effect <= change.high for change in changes) / SEEDS
            print(f"{size:5}  {effect:6}  {notable:8.1%}  {mean:11.2f}  {covered:.1%}")


if __name__ == "__main__":
    main()
