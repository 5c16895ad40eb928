"""Rebuild the shipped forests, and print the model card's figures as Markdown. It needs bwa.

    python -m cnvlet.models.build CHROMOSOME.fa.gz WORK

The genomes stay in WORK, and a later run uses them again.
"""

import argparse
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from cnvlet.models.examples import examples_of
from cnvlet.models.genomes import BAM, GENOMES, Source, make_genome
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.outputs import Outputs
from cnvlet.shared.judge.forest import DEFAULT_MODEL, PUBLISHED_MODEL, Model
from cnvlet.shared.judge.names import ADDED_FEATURES, PAPER_FEATURES
from cnvlet.shared.judge.options import TrainOptions
from cnvlet.shared.judge.training import Examples, Trained, train

# Leaves of several calls smooth the votes, and keep the files small.
MODELS = {
    DEFAULT_MODEL: (ADDED_FEATURES, TrainOptions(trees=200, smallest_leaf=5)),
    PUBLISHED_MODEL: (PAPER_FEATURES, TrainOptions(smallest_leaf=25)),
}
QUALITIES = (10, 20, 30)


def build(fasta: str, work: Path, folder: Path, genomes: int, jobs: int) -> None:
    source = Source.read(fasta)
    parts = Parallel(jobs)(delayed(_examples)(source, number, work / f"genome{number}") for number in range(genomes))
    examples = Examples.joined(parts)
    print("| Model | Type | True | False | " + " | ".join(f"QUAL {q}" for q in QUALITIES) + " |")
    print("|---" * (4 + len(QUALITIES)) + "|")
    with Outputs() as outputs:
        for name, (features, options) in MODELS.items():
            model, trained = train(examples.with_features(features), options, jobs)
            outputs.write(str(folder / name), Model.write, model)
            for kind, own in trained.items():
                print("| " + " | ".join([name, kind, *_figures(own)]) + " |", flush=True)


def _examples(source: Source, number: int, folder: Path) -> Examples:
    if not (folder / BAM).exists():
        make_genome(source, number, folder, threads=1)
    return examples_of(folder, number)


def _figures(trained: Trained) -> list[str]:
    """At each quality or above: the share of calls that are right, and of true proposals that get there."""
    examples, probability = trained.examples, trained.forest.probability(trained.examples.rows, trained.unseen_votes)
    is_true, weight = examples.is_true, examples.weight
    figures = [f"{is_true.sum():,}", f"{(~is_true).sum():,}"]
    for quality in QUALITIES:
        passing = weight * (probability >= 1 - 10 ** (-quality / 10))
        right = passing @ is_true
        figures.append(f"{100 * right / np.maximum(passing.sum(), 1):.2f} / {100 * right / (weight @ is_true):.0f}")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fasta", help="real sequence; its longest contig is used")
    parser.add_argument("work", type=Path, help="a folder for about 60 MB for each genome")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent, help="(default: beside this file)")
    parser.add_argument("--genomes", type=int, default=GENOMES)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    try:
        build(options.fasta, options.work, options.output, options.genomes, options.jobs)
    except (InputError, OSError) as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
