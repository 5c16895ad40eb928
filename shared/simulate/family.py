"""Simulated parents and their child."""

from dataclasses import replace

import numpy as np

from cnvlet.shared.simulate.individual import Individual, Variant


def simulate_trio(population: Individual, de_novo: int, random: np.random.Generator) -> dict[str, Individual]:
    """A mother, a father and a son, whose contigs with one copy in `population` are the X.

    Each of its variants gets an allele frequency of its own, but for `de_novo` of them that only the son has.
    """
    carried: dict[str, list[Variant]] = {"child": [], "father": [], "mother": []}
    new = set(random.choice(len(population.variants), de_novo, replace=False).tolist())
    for number, variant in enumerate(population.variants):
        copies = population.copies.get(variant.destination[0] if variant.destination else variant.contig, 2)
        frequency = 0 if number in new else random.uniform(0.05, 0.6)
        mother, father = random.random(2) < frequency, random.random(copies) < frequency
        child = [random.choice(mother) or number in new, *([random.choice(father)] if copies == 2 else [])]
        for name, own in (("child", child), ("father", father), ("mother", mother)):
            if any(own):
                carried[name].append(replace(variant, haplotypes=tuple(place for place, has in enumerate(own) if has)))
    people = {name: replace(population, variants=own) for name, own in carried.items()}
    two_x = {contig: copies for contig, copies in population.copies.items() if copies != 1}
    return people | {"mother": replace(people["mother"], copies=two_x)}
